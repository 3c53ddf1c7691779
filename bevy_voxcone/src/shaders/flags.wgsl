// Among the eight flags of Bevy's deferred G-buffer, of which it uses the lowest three.
const LIGHTMAP_FLAG = 0x80u;
