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
}

impl Tab {
    pub const ALL: [(Self, &str); 7] = [
        (Self::View, "View"),
        (Self::Cones, "Cones"),
        (Self::Lights, "Lights"),
        (Self::Surface, "Surface"),
        (Self::Inspect, "Inspect"),
        (Self::Sculpt, "Sculpt"),
        (Self::Cost, "Cost"),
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
            _ => "Right-drag and WASD to fly  ·  Drag to orbit  ·  Click to select  ·  F1 lists the keys",
        }
    }
}
