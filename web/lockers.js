// Recovery copies, in the browser's database. The page keeps them and not the worker, so they are written even
// if the viewer stops. A page holds a lock on each copy that it writes or offers, which ends when the page does.

/**
 * `work` has the settings and the sculpture by name, and `sources` the visitor's files by their paths.
 * @typedef {{work: Map<string, Blob>, sources: Map<string, Blob>}} Copy
 */

/** Each has its own store, so that an edit never waits for a large model to be written. */
const PARTS = ['work', 'sources'];
/** The lock of a page that was reloaded or has crashed takes a moment to end. */
const LOCK_MILLISECONDS = 1000;

/** @type {?Promise<IDBDatabase>} */
let database = null;
/** By their roots, the copies that this page holds. @type {Map<string, Copy & {release: () => void}>} */
const held = new Map();

/** @type {(request: IDBRequest) => Promise<any>} */
const outcome = (request) => new Promise((onsuccess, onerror) => Object.assign(request, { onsuccess, onerror })).then(
    () => request.result,
    () => Promise.reject(request.error),
);

/** Gives what `act` gives, once that is on disk. @type {(part: string, act: (store: IDBObjectStore) => IDBRequest) => Promise<any>} */
async function transact(part, act) {
    if (!database) {
        const request = indexedDB.open('voxcone');
        request.onupgradeneeded = () => PARTS.forEach((part) => request.result.createObjectStore(part));
        database = outcome(request);
    }
    const transaction = (await database).transaction(part, 'readwrite', { durability: 'strict' });
    const request = act(transaction.objectStore(part));
    await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
    });
    return request.result;
}

/** Gives what ends the lock. @type {(root: string, options?: LockOptions) => Promise<() => void>} */
const lock = (root, options = {}) =>
    new Promise((give, reject) => navigator.locks.request(`voxcone ${root}`, options, () => new Promise(give)).catch(reject));

/** The copies that no living page holds, which this one now does. @type {() => Promise<Map<string, Copy>>} */
export async function claimAbandoned() {
    const claim = async (root) => {
        const release = await lock(root, { signal: AbortSignal.timeout(LOCK_MILLISECONDS) });
        const [work, sources = new Map()] = await Promise.all(PARTS.map((part) => transact(part, (store) => store.get(root))));
        if (!work) return release();
        held.set(root, { work, sources, release });
    };
    await Promise.allSettled((await transact('work', (store) => store.getAllKeys())).map(claim));
    return new Map([...held].map(([root, { work, sources }]) => [root, { work, sources }]));
}

/** Replaces a part of a copy, whole or not at all. @type {(root: string, part: string, files: Map<string, Blob>) => Promise<void>} */
export async function keep(root, part, files) {
    if (!held.has(root)) {
        const locked = lock(root);
        held.set(root, { work: new Map(), sources: new Map(), release: () => locked.then((release) => release()) });
    }
    held.get(root)[part] = files;
    await transact(part, (store) => store.put(files, root));
}

/** The settings and sculptures of this page's copy, and of those that it offers. @type {() => {name: string, blob: Blob}[]} */
export function heldFiles() {
    const files = [...held.values()].flatMap(({ work }) => [...work]);
    return files.filter(([name]) => /\.(toml|glb)$/.test(name)).map(([name, blob]) => ({ name, blob }));
}

/** Leaves a copy for another page. @type {(root: string) => void} */
export function release(root) {
    held.get(root)?.release();
    held.delete(root);
}

/** @type {(root: string) => Promise<void>} */
export async function discard(root) {
    const copy = held.get(root);
    held.delete(root);
    await Promise.all(PARTS.map((part) => transact(part, (store) => store.delete(root)))).finally(copy?.release);
}
