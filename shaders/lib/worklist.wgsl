// The items that a pass runs on.

struct Worklist {
    count: u32,
    items: array<u32>,
}

@bound var<storage> work: Worklist;
