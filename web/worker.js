// Runs the viewer, and is the `host` that it calls (`src/platform/host.rs`).

import * as files from './files.js';
import initialize from './voxcone.js';

/** Files are copied in parts of this many bytes, so that none is in memory twice. */
const PART_BYTES = 16 << 20;
/** Long enough for a frame to be shown and reported. */
const PAUSE_MILLISECONDS = 50;

/** @type {{surface: OffscreenCanvas, settings: object}} */
let start;
/** The page's events since the last frame, and how many frames have taken before. @type {object[]} */
let events = [];
let handled = 0;
let isAwake = false;
let onWake = () => {};
/** @type {?{timer: number, due: number}} */
let alarm = null;
/** @type {?string} */
let panic = null;

/** @type {(message: string) => void} */
const fail = (message) => postMessage({ type: 'failed', message });

/** @type {import('./files.js').Progress} */
const progress = (title, share) => postMessage({ type: 'progress', title, share });

/** Asks for a frame. @type {(milliseconds: number) => void} */
function wake(milliseconds) {
    const due = performance.now() + milliseconds;
    if (milliseconds <= 0) {
        isAwake = true;
        onWake();
    } else if (due < (alarm?.due ?? Infinity)) {
        clearTimeout(alarm?.timer);
        const ring = () => {
            alarm = null;
            wake(0);
        };
        alarm = { due, timer: setTimeout(ring, Math.min(milliseconds, 2 ** 30)) };
    }
}

globalThis.host = {
    absolute: files.absolute,
    list: files.list,
    progress,
    wake,
    /** Nothing for a folder. @type {(path: string) => number | undefined} */
    size: (path) => files.find(path, progress)?.size,
    /** @type {(path: string, into: Uint8Array) => void} */
    read(path, into) {
        const file = files.find(path, progress);
        progress(`Reading ${files.nameOf(path)}`, 0);
        for (let at = 0; at < file.size; at += PART_BYTES) {
            into.set(new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(at, at + PART_BYTES))), at);
        }
    },
    /** @type {(path: string, bytes: Uint8Array) => void} */
    write(path, bytes) {
        const blob = new Blob([bytes]);
        postMessage({ type: 'download', name: files.nameOf(files.store(path, blob)), blob });
    },
    /** @type {() => Promise<void>} */
    pause: () => new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS)),
    /** @type {() => OffscreenCanvas} */
    canvas: () => start.surface,
    /** As `Start` in the viewer. @type {() => string} */
    start: () => JSON.stringify(start.settings),
    /** Waits until a frame is wanted and the display is ready for it. @type {() => Promise<string>} */
    async nextEvents() {
        if (!isAwake) await new Promise((resolve) => (onWake = resolve));
        await new Promise(requestAnimationFrame);
        const taken = events;
        [events, isAwake] = [[], false];
        handled += taken.length;
        // Half of a surrogate pair is no text to Rust.
        return JSON.stringify(taken, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value));
    },
    /** Passes JSON on to the page. @type {(message: string) => void} */
    post: (message) => postMessage({ ...JSON.parse(message), handled }),
    /** @type {(fragment: string, builtin?: string) => void} */
    share: (fragment, builtin) => postMessage({ type: 'share', fragment, builtin }),
    /** @type {(report: string) => void} */
    panicked: (report) => (panic ??= report),
};

/** A failed allocation stops the program with no panic. @type {(error: unknown) => void} */
function crash(error) {
    const isOutOfMemory = panic
        ? /capacity overflow|memory allocation/.test(panic)
        : error instanceof RangeError || (error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message));
    fail(
        isOutOfMemory
            ? 'The browser has too little memory for this. Try a smaller scene or a lower resolution, or the voxcone program.'
            : `The viewer stopped on an internal error: ${panic ?? error}`,
    );
}

for (const name of ['error', 'unhandledrejection']) {
    addEventListener(name, (event) => {
        event.preventDefault();
        crash(event.error ?? event.reason ?? event.message);
    });
}

/** @param {{surface: OffscreenCanvas, scene: ?string, base: string, settings: object}} message */
async function begin({ surface, scene, base, settings }) {
    if (!(await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' }))) {
        return fail('WebGPU is switched off in this browser, or cannot use this computer’s graphics.');
    }
    let program;
    try {
        program = await files.download('voxcone_bg.wasm', 'Loading voxcone', progress);
    } catch (error) {
        return fail(`voxcone_bg.wasm: ${error.message}`);
    }
    const path = scene && !scene.startsWith('builtin:') ? await files.link(scene, base, progress) : scene || null;
    start = { surface, settings: { ...settings, scene: path } };
    await initialize({ module_or_path: await program.arrayBuffer() });
}

onmessage = ({ data: { entries, ...event } }) => {
    if (event.type === 'start') return begin(event);
    if (entries) event.paths = entries.map(([path, file]) => files.store(`./${path}`, file));
    events.push(event);
    wake(0);
};
