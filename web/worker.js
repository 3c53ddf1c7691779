// Runs the viewer, and is the `host` that it calls (`src/bin/voxcone/platform/host.rs`).

import { Downloads } from './downloads.js';
import { Files } from './files.js';
import { webAddress } from './links.js';
import { absolute, nameOf, newRoot } from './paths.js';
import initialize from './voxcone.js';

const PROGRAM = 'voxcone_bg.wasm';
/** Files are copied in parts of this many bytes, so that none is in memory twice. */
const PART_BYTES = 16 << 20;
/** Long enough for a frame to be shown and reported. */
const PAUSE_MILLISECONDS = 50;

/** @type {(roots: string[]) => void} */
let onCopies;
/** @type {{surface: OffscreenCanvas, settings: object}} */
let start;
/** @type {Files} */
let files;
/** The program's own. */
const downloads = new Downloads();
/** The roots of the recovery copies that the page has claimed. @type {Promise<string[]> | string[]} */
let abandoned = new Promise((resolve) => (onCopies = resolve));
/** The visitor's files that this page's recovery copy has. @type {{root?: string, files?: Map<string, Blob>}} */
let keptSources = {};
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

/** @type {import('./downloads.js').Progress} */
const progress = (title, share, canStop = false) => postMessage({ type: 'progress', title, share, canStop });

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

/** @type {(path: string, into: Uint8Array) => void} */
function read(path, into) {
    const file = files.content(path);
    if (!path.startsWith('/kept/')) progress(`Reading ${nameOf(path)}`, 0);
    try {
        // One that is gone may seem empty, and tells the truth only when it is read.
        if (!file.size) new FileReaderSync().readAsArrayBuffer(file);
        for (let at = 0; at < file.size; at += PART_BYTES) {
            into.set(new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(at, at + PART_BYTES))), at);
        }
    } catch (error) {
        if (!(error instanceof DOMException)) throw error;
        files.miss(path);
        throw new Error('it has changed since it was chosen, so the browser withholds it; choose or drop it again, and your edits are kept');
    }
}

/** Sends the page what a recovery copy holds now. @type {(root: string) => void} */
function postWork(root) {
    const work = new Map(files.list(root).map((name) => [name, files.own(`${root}/${name}`)]));
    if (work.size) postMessage({ type: 'keep', root, part: 'work', files: work });
}

/** The viewer's recovery copies (`src/bin/voxcone/platform/locker`). The page stores them. */
const lockers = {
    newLocker: () => newRoot('kept'),
    abandonedLockers: () => abandoned.splice(0),
    /** With no bytes, removes the file. @type {(path: string, bytes?: Uint8Array) => void} */
    keep: (path, bytes) => void files.put(path, bytes && new Blob([bytes])),
    /** Stores the copy, with the visitor's files that it was made from. @type {(root: string, paths: string[]) => void} */
    commitLocker(root, paths) {
        postWork(root);
        const sources = new Map(paths.map(absolute).map((path) => [path, files.own(path)]).filter(([, file]) => file));
        if (keptSources.root === root && [...sources].every(([path, file]) => keptSources.files.get(path) === file)) return;
        keptSources = { root, files: sources };
        postMessage({ type: 'keep', part: 'sources', ...keptSources });
    },
    /** @type {(root: string) => void} */
    discardLocker: (root) => postMessage({ type: 'discard', root }),
    /** @type {(root: string) => void} */
    releaseLocker(root) {
        files.list(root).forEach((name) => files.put(`${root}/${name}`));
        postMessage({ type: 'release', root });
    },
};

/** What `files.js` and `links.js` do, and describe. */
const forwarded = ['size', 'list', 'isTaken', 'beginLoad', 'beginAttempt', 'endAttempt', 'firstScene', 'namedFile', 'nameOf', 'completeLoad', 'completeScene'];

globalThis.host = {
    ...Object.fromEntries(forwarded.map((name) => [name, (...given) => files[name](...given)])),
    addressOf: (path) => files.links.addressOf(path),
    downloadWanted: () => files.links.fetchWanted(progress),
    stopDownloads: () => files.links.stop(),
    ...lockers,
    absolute,
    progress,
    wake,
    read,
    /** @type {(path: string, bytes: Uint8Array) => void} */
    write(path, bytes) {
        const [name, blob] = [nameOf(path), new Blob([bytes])];
        files.add([[name, blob]]);
        postMessage({ type: 'download', name, blob });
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
    /** @type {(fragment: string, scene?: string) => void} */
    share: (fragment, scene) => postMessage({ type: 'share', fragment, scene }),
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

/** @param {{surface: OffscreenCanvas, scenes: string[], base: string, settings: object}} message */
async function begin({ surface, scenes, base, settings }) {
    [start, files] = [{ surface, settings }, new Files(scenes, base)];
    if (scenes.length && !scenes[0].startsWith('builtin:') && !webAddress(scenes[0], base)) {
        return fail(`${scenes[0]}: a scene is named by builtin:NAME, or by an http or https address`);
    }
    if (!(await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' }))) {
        return fail('WebGPU is switched off in this browser, or cannot use this computer’s graphics.');
    }
    downloads.outcome(PROGRAM);
    await downloads.fetchWanted(() => 'Loading voxcone', progress);
    const program = downloads.outcome(PROGRAM);
    if (program instanceof Error) return fail(`${PROGRAM}: ${program.message}`);
    progress('Loading voxcone', 1);
    abandoned = await abandoned;
    await initialize({ module_or_path: await program.blob.arrayBuffer() });
}

onmessage = ({ data: { entries, ...event } }) => {
    if (event.type === 'start') return begin(event);
    if (event.type === 'stop') return [downloads, files.links].forEach((downloads) => downloads.stop());
    if (event.type === 'copies') {
        event.copies.forEach((copy, root) => files.addCopy(root, copy));
        return onCopies([...event.copies.keys()]);
    }
    if (entries) event.paths = files.add(entries);
    events.push(event);
    wake(0);
};
