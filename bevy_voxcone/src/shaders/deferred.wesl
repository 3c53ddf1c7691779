// Runs where Bevy writes its deferred G-buffer, which adds a lightmap to the emission and keeps no sign of it.

fn with_lightmap_flag(flags: u32) -> u32 {
    @if(LIGHTMAP)
    let own = LIGHTMAP_FLAG;
    @else
    let own = 0u;
    return flags | own;
}
