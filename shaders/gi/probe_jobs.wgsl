// Writes one job for each probe that is to trace, from runs of probes, which are far less to upload.

#include lib/math

// Probes that follow one another in their pool and among the jobs, and whose jobs are alike.
struct ProbeRun {
    first_job: u32,
    first_probe: u32,
    // The second half of their jobs.
    state: u32,
}

struct RunCounts {
    runs: u32,
    jobs: u32,
}

@bound var<uniform> counts: RunCounts;
@bound var<storage> runs: array<ProbeRun>;
// As `bounce.wgsl` reads them.
@bound var<storage, read_write> jobs: array<vec2u>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = thread_index(id);
    if job >= counts.jobs {
        return;
    }
    var low = 0u;
    var high = counts.runs;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if runs[middle].first_job <= job {
            low = middle;
        } else {
            high = middle;
        }
    }
    let run = runs[low];
    jobs[job] = vec2u(run.first_probe + job - run.first_job, run.state);
}
