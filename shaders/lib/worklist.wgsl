// The items that a pass runs on: some from a list, then a run of consecutive ones.

struct WorkCounts {
    listed: u32,
    run_start: u32,
    total: u32,
}

struct Worklist {
    counts: WorkCounts,
    items: array<u32>,
}

@bound var<storage> work: Worklist;

fn work_item(number: u32) -> u32 {
    if number < work.counts.listed {
        return work.items[number];
    }
    return work.counts.run_start + number - work.counts.listed;
}
