// Takes the visitor's files, from a picker or a drop. The viewer reads them when it needs them.

import { KNOWN_EXTENSION, withExtension } from './paths.js';

/** @typedef {[path: string, file: File]} Entry */

/** @type {(id: string) => HTMLElement} */
const element = (id) => document.getElementById(id);

/** What the viewer asked for. Without one, it goes by the kind of file. @type {?string} */
let wanted = null;

/**
 * A picker opens only during a click, which the viewer's request comes too late for, so this asks for one.
 * @param {{title: string, purpose: ?string, extensions?: string[]}} request
 */
export function pick({ title, purpose, extensions = [] }) {
    wanted = purpose;
    element('picker-title').textContent = extensions.length ? `${title} (.${extensions.join(', .')})` : title;
    element('picker').showModal();
}

/** @param {(event: object) => void} send */
export function listenForFiles(send) {
    /** @type {(entries: Entry[], purpose: ?string) => void} */
    const deliver = async (entries, purpose) => {
        // A model that was downloaded from a link may have no extension.
        if (entries.length === 1 && !KNOWN_EXTENSION.test(entries[0][0])) entries[0][0] = await withExtension(...entries[0]);
        if (entries.length) send({ type: 'files', entries, purpose });
    };
    for (const name of ['files', 'folder']) {
        const input = element(name);
        element(`pick-${name}`).onclick = () => input.click();
        input.onchange = () => {
            deliver([...input.files].map((file) => [file.webkitRelativePath || file.name, file]), wanted);
            [input.value, wanted] = ['', null];
        };
    }
    addEventListener('dragover', (event) => {
        event.preventDefault();
        element('drop-hint').hidden = !event.dataTransfer.types.includes('Files');
    });
    addEventListener('dragleave', () => (element('drop-hint').hidden = true));
    addEventListener('drop', async (event) => {
        event.preventDefault();
        element('drop-hint').hidden = true;
        const items = [...event.dataTransfer.items].filter(({ kind }) => kind === 'file');
        const found = items.map((item) => {
            const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
            return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
        });
        deliver((await Promise.all(found)).flat(), null);
    });
}

/**
 * What cannot be read is left out, so that the loader names it if it is needed.
 * @param {FileSystemEntry} entry
 * @returns {Promise<Entry[]>}
 */
async function filesIn(entry) {
    if (entry.isFile) return new Promise((give) => entry.file((file) => give([[entry.fullPath, file]]), () => give([])));
    const [reader, children] = [entry.createReader(), []];
    for (let batch; (batch = await new Promise((give) => reader.readEntries(give, () => give([])))).length; ) {
        children.push(...batch);
    }
    return (await Promise.all(children.map(filesIn))).flat();
}
