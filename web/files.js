// The viewer's files: the visitor's own, linked ones and those of recovery copies. `paths.js` tells where each lies.

import { Unfinished } from './downloads.js';
import { Links, webAddress } from './links.js';
import { absolute, likeness, likest, nameOf, newRoot, plain, rootOf, stepsTo } from './paths.js';

/** What a model may name. */
const COMPANION = /\.(bin|mtl|bmp|gif|jpe?g|ktx2|png|tga|webp)$/i;
/** Where view links have the files of their scene's host, unless they give addresses. */
const SCENE_HOST = '/link/';

const notFound = (message) => Object.assign(new Error(message), { name: 'NotFoundError' });

export class Files {
    links = new Links();
    /** The newest last. @type {Map<string, Blob>} */
    #own = new Map();
    /** By their roots, supplied files that nothing has asked for yet. @type {Map<string, Map<string, Blob>>} */
    #spares = new Map();
    /** By a recovery copy's root, the visitor's files that it was made from. @type {Map<string, Map<string, Blob>>} */
    #sources = new Map();
    /** By the folder of settings and a file, how those spelled a file that came at another time. @type {Map<string, string>} */
    #spellings = new Map();
    /** Paths that were asked for in vain: ever, and by the last load. */
    #missed = new Set();
    #missedLately = new Set();
    /** The names for which the last load's settings found no file. @type {string[]} */
    #unknown = [];
    #isAttempting = false;
    #scenes;
    #base;

    /** @type {(scenes: string[], base: string)} As the page's address gives them. */
    constructor(scenes, base) {
        [this.#scenes, this.#base] = [scenes, base];
    }

    /** Takes files that came together, and gives their paths. @type {(entries: [string, Blob][]) => string[]} */
    add(entries) {
        const root = newRoot('files');
        return entries.map(([path, content]) => this.put(root + absolute(path), content));
    }

    /** With no content, removes the file. @type {(path: string, content?: Blob) => string} */
    put(path, content) {
        this.#own.delete(path);
        this.#missed.delete(path);
        if (content) this.#own.set(path, content);
        return path;
    }

    /** @type {(root: string, copy: {work: Map<string, Blob>, sources: Map<string, Blob>}) => void} */
    addCopy(root, { work, sources }) {
        work.forEach((content, name) => this.put(`${root}/${name}`, content));
        this.#sources.set(root, sources);
    }

    /** @type {(path: string) => Blob | undefined} */
    own = (path) => this.#own.get(path);

    /** @type {(folder: string) => string[]} */
    list(folder) {
        const start = `${absolute(folder)}/`;
        const inside = [...this.#own.keys()].filter((path) => path.startsWith(start));
        return [...new Set(inside.map((path) => path.slice(start.length).split('/')[0]))];
    }

    /** @type {(path: string) => boolean} */
    isTaken = (path) => this.#recall(nameOf(path)) !== undefined;

    beginLoad() {
        this.links.forgetDownloads();
    }

    /** Only during an attempt are linked files asked for, and misses noted. */
    beginAttempt() {
        [this.#isAttempting, this.#missedLately, this.#unknown] = [true, new Set(), []];
    }

    /** Tells whether it has to be made again, after `links.fetchWanted`. */
    endAttempt() {
        this.#isAttempting = false;
        return this.links.areWanted;
    }

    /** A file's content, or why there is none, or nothing for a folder. @type {(path: string) => Blob | Error | undefined} */
    #find(path) {
        if (this.#own.has(path)) return this.#own.get(path);
        const isLinked = this.links.cover(path);
        if (!isLinked && this.list(path).length) return undefined;
        const linked = isLinked ? (this.#isAttempting ? this.links.content(path) : this.links.lastContent(path)) : undefined;
        if (linked instanceof Blob || (linked instanceof Unfinished && this.links.areWanted)) return linked;
        const spares = this.#spares.get(rootOf(path)) ?? new Map();
        const spare = likest([...spares.keys()], path).at(-1);
        if (spare) return this.own(this.put(path, spares.get(spare)));
        if (!this.links.addressOf(path)) this.miss(path);
        return linked ?? notFound('there is no such file among those that were chosen');
    }

    /** @param {string} path Of a file that cannot be read, and that the visitor may yet supply. */
    miss(path) {
        if (this.#isAttempting) [this.#missed, this.#missedLately].forEach((paths) => paths.add(absolute(path)));
    }

    /** Nothing for a folder. @type {(path: string) => number | undefined} */
    size(path) {
        const file = this.#find(absolute(path));
        // Told that a file is absent, a loader would look for it elsewhere, and all those places would be asked for.
        if (file instanceof Unfinished && !this.links.addressOf(path)) return 1;
        if (file instanceof Error) throw file;
        return file?.size;
    }

    /** @type {(path: string) => Blob} */
    content(path) {
        // This attempt will be made again, so there is no use in decoding more for it.
        const file = [this.#find(absolute(path)), this.#isAttempting && this.links.areWanted && new Unfinished()].findLast(Boolean);
        if (file instanceof Blob) return file;
        throw file ?? new Error('this is a folder, not a file');
    }

    /** The path of the scene that the page's address names. @type {() => string | undefined} */
    firstScene() {
        const [scene] = this.#scenes;
        if (!scene || scene.startsWith('builtin:')) return scene;
        return this.links.link(this.#scenes.flatMap((scene) => webAddress(scene, this.#base) ?? []));
    }

    /** The visitor's files, the newest last. @type {() => string[]} */
    #chosen = () => [...this.#own.keys()].filter((path) => path.startsWith('/files/'));

    /** The newest of the files that are most like a name. @type {(name: string) => string | undefined} */
    #recall = (name) => likest([...this.links.paths(), ...this.#chosen()], name).at(-1);

    /**
     * The file that settings in `folder` call `name`, where `found` is what lies there.
     * @type {(folder: string, name: string, found?: string) => string | undefined}
     */
    namedFile(folder, name, found) {
        this.#sources.get(folder)?.forEach((content, path) => this.#own.has(path) || this.put(path, content));
        if (this.#own.has(name)) return name;
        if (found) {
            const path = absolute(found);
            return this.links.cover(path) && !this.#own.has(path) ? this.links.link(this.links.addressesOf(path)) : path;
        }
        const host = this.#scenes.length && name.startsWith(SCENE_HOST) && webAddress(this.#scenes[0], this.#base);
        const steps = name.slice(SCENE_HOST.length).split('/').filter(Boolean);
        const address = host ? webAddress(`/${steps.map(encodeURIComponent).join('/')}`, host) : webAddress(name);
        const linked = address && this.links.link([address]);
        if (linked && (this.links.content(linked) instanceof Blob || this.links.areWanted)) return linked;
        // A file of the visitor's can stand in for one that is no longer at its address.
        const earlier = linked ? likest(this.#chosen(), nameOf(linked)).at(-1) : this.#recall(name);
        if (!earlier) this.#unknown.push(linked ? nameOf(linked) : name);
        else if (!linked) this.#spellings.set(`${folder}\n${earlier}`, name);
        return earlier ?? linked;
    }

    /**
     * What settings in `folder` are to call a file, so that `namedFile` finds it again.
     * @type {(folder: string, path: string) => string}
     */
    nameOf(folder, path) {
        [folder, path] = [absolute(folder), absolute(path)];
        const address = this.links.addressOf(path);
        if (address) return address;
        const isBeside = rootOf(folder) === rootOf(path);
        if (folder.startsWith('/kept/')) return isBeside ? nameOf(path) : path;
        // What is saved with a built-in scene lies in no root.
        const inRoot = plain(path).replace(/^\//, '');
        const name = isBeside ? stepsTo(folder, path).join('/') : (this.#spellings.get(`${folder}\n${path}`) ?? inRoot);
        // Exporters give many models one name. The ID tells them apart here, and is passed over anywhere else.
        const isHidden = this.#own.has(path) && (this.#recall(name) ?? path) !== path;
        return isHidden ? path.split('/').slice(2).join('/') : name;
    }

    /**
     * Whether files that were just added are what the last load failed for, in which case it now has them.
     * @param {string[]} offered
     * @param {string} [meant] The one among them that could be opened by itself.
     */
    completeLoad(offered, meant) {
        const isSettings = meant?.toLowerCase().endsWith('.toml');
        // `namedFile` finds these where they are, with their own files around them.
        if (!isSettings && this.#unknown.some((name) => likest(offered, name).length)) return true;
        const missed = [...this.#missedLately];
        const lacking = missed.filter((path) => likest(meant ? [meant] : offered, path).length);
        // A texture may come before the buffer without which the model never gets to ask for it.
        const isEarly = !meant && !this.#unknown.length && offered.every((path) => COMPANION.test(path));
        const isForAnother = [...this.#missed].some((path) => likest(offered, path).length);
        return this.#supply(offered, lacking.length || !isEarly || isForAnother ? lacking : missed.slice(-1));
    }

    /**
     * The same for the open scene, which takes files that it lacks, or else new versions of those that it has.
     * @type {(offered: string[], meant: string | undefined, sources: string[]) => boolean}
     */
    completeScene(offered, meant, sources) {
        const roots = new Set(sources.map((path) => rootOf(absolute(path))));
        const isOffered = (path) => likest(meant ? [meant] : offered, path).length > 0;
        const lacking = [...this.#missed].filter((path) => roots.has(rootOf(path)) && isOffered(path));
        return this.#supply(offered, lacking.length || meant ? lacking : sources.map(absolute).filter(isOffered));
    }

    /** Moves the offered files to the roots of `wanted`, if there are any. @type {(offered: string[], wanted: string[]) => boolean} */
    #supply(offered, wanted) {
        const contents = new Map(offered.map((path) => [path, this.own(path)]));
        if (wanted.length) offered.forEach((path) => this.put(path));
        for (const root of new Set(wanted.map(rootOf))) {
            const [missed, spares] = [new Set([...this.#missed, ...wanted]), this.#spares.get(root) ?? new Map()];
            const places = [...new Set([...missed, ...this.#own.keys()])].filter((path) => rootOf(path) === root);
            const moves = offered.flatMap((path) => {
                const fitting = likest(places, path);
                const empty = fitting.filter((place) => missed.has(place));
                if (!fitting.length) spares.set(path, contents.get(path));
                return (empty.length ? empty : fitting).map((place) => ({ path, place, fit: likeness(path, place) }));
            });
            // Where several would take one place, the likest comes last and stays.
            moves.sort((a, b) => a.fit - b.fit).forEach(({ path, place }) => this.put(place, contents.get(path)));
            this.#spares.set(root, spares);
        }
        return wanted.length > 0;
    }
}
