// The paths by which the viewer knows files. Each lies under a root of two steps, such as `/files/3f9a1c07`:
//
//   /files/ID   the visitor's files that came together, in one choice or one drop
//   /web/ID     the host of one linked file, as that file sees it
//   /kept/ID    a recovery copy
//
// So no model ever sees another's files. An ID is random, since a recovery copy names files of an earlier page.

/** @type {(kind: 'files' | 'web' | 'kept') => string} */
export const newRoot = (kind) => `/${kind}/${crypto.randomUUID().slice(0, 8)}`;

/** @type {(path: string) => string} */
export const rootOf = (path) => path.split('/', 3).join('/');

/** Without the roots, which mean nothing to the visitor. @type {(text: string) => string} */
export const plain = (text) => text.replace(/\/(files|web|kept)\/[0-9a-f]{8}\//g, '');

/** Without `.` and `..`. @type {(path: string) => string} */
export function absolute(path) {
    const steps = [];
    for (const step of path.split('/')) {
        if (step === '..') steps.pop();
        else if (step && step !== '.') steps.push(step);
    }
    return `/${steps.join('/')}`;
}

/** @type {(path: string) => string} */
export const nameOf = (path) => path.slice(path.lastIndexOf('/') + 1);

/** @type {(path: string) => string} */
export const folderOf = (path) => path.slice(0, path.lastIndexOf('/'));

/** The steps from a folder to a file. @type {(folder: string, path: string) => string[]} */
export function stepsTo(folder, path) {
    const [from, to] = [folder.split('/'), path.split('/')];
    let shared = 0;
    while (shared < Math.min(from.length, to.length - 1) && from[shared] === to[shared]) shared++;
    return [...from.slice(shared).fill('..'), ...to.slice(shared)];
}

/**
 * How many steps two paths end in alike, whatever their slashes and letter case. It is 0 for files of other names.
 * @type {(a: string, b: string) => number}
 */
export function likeness(a, b) {
    const [ours, theirs] = [a, b].map((path) => path.normalize().toLowerCase().split(/[/\\]/).reverse());
    const differing = ours.findIndex((step, place) => step !== theirs[place]);
    return differing < 0 ? ours.length : differing;
}

/** Those of `paths` that are most like `wanted`, of those with its name. @type {(paths: string[], wanted: string) => string[]} */
export function likest(paths, wanted) {
    const scores = paths.map((path) => likeness(path, wanted));
    const best = scores.reduce((a, b) => Math.max(a, b), 1);
    return paths.filter((_, place) => scores[place] === best);
}

/** The viewer goes by these to choose a reader. */
export const KNOWN_EXTENSION = /\.(gltf|glb|fbx|obj|ply|stl|vox|toml|hdr|exr|epw|wea)$/i;

const SIGNATURES = [[/^glTF/, 'glb'], [/^\s*\{[^]*"(asset|accessors|scenes?)"/, 'gltf'], [/^ply\s/, 'ply'], [/^VOX /, 'vox']];
const SIGNATURE_BYTES = 1024;

/** With the extension that its content calls for, if it has no known one. @type {(name: string, content: Blob) => Promise<string>} */
export async function withExtension(name, content) {
    if (KNOWN_EXTENSION.test(name)) return name;
    const start = await content.slice(0, SIGNATURE_BYTES).text().catch(() => '');
    const [, extension] = SIGNATURES.find(([signature]) => signature.test(start)) ?? [];
    return extension ? `${name}.${extension}` : name;
}
