// The viewer's files. `/files` holds the visitor's own, and `/link` stands for the host of the scene
// that the address names. No path leads to any other host.

const OWN = '/files';
const LINKED = '/link';

/** A path that could not be downloaded has its error. @type {Map<string, Blob | Error>} */
const files = new Map();
/** @type {?string} */
let linkedOrigin = null;

/** @typedef {(title: string, share: number) => void} Progress */

/**
 * Without `.` and `..`. Relative paths are among the visitor's files.
 * @type {(path: string) => string}
 */
export function absolute(path) {
    const steps = [];
    for (const step of (path.startsWith('/') ? path : `${OWN}/${path}`).split('/')) {
        if (step === '..') steps.pop();
        else if (step && step !== '.') steps.push(step);
    }
    return `/${steps.join('/')}`;
}

/** @type {(path: string) => string} */
export const nameOf = (path) => path.slice(path.lastIndexOf('/') + 1);

/** Gives its whole path. @type {(path: string, content: Blob) => string} */
export function store(path, content) {
    files.set(absolute(path), content);
    return absolute(path);
}

/** @type {(folder: string) => string[]} */
export function list(folder) {
    const start = `${absolute(folder)}/`;
    const inside = [...files].filter(([path, file]) => path.startsWith(start) && file instanceof Blob);
    return [...new Set(inside.map(([path]) => path.slice(start.length).split('/')[0]))];
}

/** @type {(status: number) => Error} */
function refusal(status) {
    const unreachable = 'the server cannot be reached, or does not let other sites read its files (CORS)';
    return new Error(`the download failed: ${status ? `the server answered with status ${status}` : unreachable}`);
}

/** @type {(address: URL | string, title: string, progress: Progress) => Promise<Blob>} */
export async function download(address, title, progress) {
    progress(title, 0);
    return new Promise((resolve, reject) => {
        const request = Object.assign(new XMLHttpRequest(), { responseType: 'blob' });
        request.open('GET', address);
        request.onprogress = ({ loaded, total }) => progress(title, total ? loaded / total : 0);
        request.onloadend = () => (request.status === 200 ? resolve(request.response) : reject(refusal(request.status)));
        request.send();
    });
}

/**
 * Downloads the scene that the address names, and gives its path. A failure is kept for whoever reads it.
 * @type {(scene: string, base: string, progress: Progress) => Promise<string>}
 */
export async function link(scene, base, progress) {
    const address = URL.parse(scene, base);
    if (!['http:', 'https:'].includes(address?.protocol)) {
        const path = `${OWN}/${nameOf(scene) || 'scene'}`;
        files.set(absolute(path), new Error('a scene is named by builtin:NAME, or by an http or https address'));
        return path;
    }
    // Unlike decodeURIComponent, this takes a stray percent sign as it is.
    const decoded = new URLSearchParams(`=${address.pathname.replace(/[+&]/g, encodeURIComponent)}`).get('');
    const path = LINKED + absolute(decoded);
    linkedOrigin = address.origin;
    files.set(path, await download(address, `Downloading ${nameOf(path)}`, progress).catch((error) => error));
    return path;
}

/**
 * A file's content, or nothing for a folder. The files that a linked scene names are downloaded on
 * the spot, since loaders cannot wait in any other way.
 * @type {(path: string, progress: Progress) => Blob | undefined}
 */
export function find(path, progress) {
    path = absolute(path);
    if (!files.has(path) && list(path).length) return undefined;
    if (!files.has(path) && linkedOrigin && path.startsWith(`${LINKED}/`)) {
        progress(`Downloading ${nameOf(path)}`, 0);
        const request = new XMLHttpRequest();
        request.open('GET', linkedOrigin + path.slice(LINKED.length).split('/').map(encodeURIComponent).join('/'), false);
        request.responseType = 'blob';
        try {
            request.send();
        } catch {
            // Its status is then 0.
        }
        files.set(path, request.status === 200 ? request.response : refusal(request.status));
    }
    const file = files.get(path) ?? new Error('there is no such file among those that were chosen');
    if (file instanceof Error) throw file;
    return file;
}
