/// A page of the side panel. It also decides what a click in the picture does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    View,
    Cones,
    #[default]
    Lights,
    Surface,
    Inspect,
    Sculpt,
    Cost,
    Scene,
    Daylight,
    Film,
    Bake,
}

impl Tab {
    pub const ALL: [(Self, &str); 11] = [
        (Self::View, "View"),
        (Self::Cones, "Cones"),
        (Self::Lights, "Lights"),
        (Self::Surface, "Surface"),
        (Self::Inspect, "Inspect"),
        (Self::Sculpt, "Sculpt"),
        (Self::Cost, "Cost"),
        (Self::Scene, "Scene"),
        (Self::Daylight, "Daylight"),
        (Self::Film, "Film"),
        (Self::Bake, "Bake"),
    ];

    /// What the pointer does in the picture while this tab is open.
    pub fn hint(self) -> &'static str {
        match self {
            Self::Inspect => {
                "Click a surface to see its cones  ·  Right-drag and WASD to fly  ·  Drag to orbit"
            }
            Self::Sculpt => {
                "Drag on the sculpture  ·  Shift smooths  ·  Ctrl inverts  ·  Drag beside it to orbit"
            }
            Self::Scene => {
                "Click a model, and again for one of its objects  ·  G, R and T move, turn and scale"
            }
            Self::Daylight => {
                "Point at a surface for its lux and cd/m²  ·  Click to choose a room  ·  Right-drag and WASD to fly"
            }
            Self::Film => "Find a view and add it to the path  ·  Space plays the film",
            Self::Bake => "The baked picture is drawn when the camera rests  ·  Right-drag and WASD to fly",
            _ => "Right-drag and WASD to fly  ·  Drag to orbit  ·  Click to select  ·  F1 lists the keys",
        }
    }
}
