// Files on the web. One that the page's address or a settings file names is a link, and has a root of its own.
// The files that it names in turn are sought from where it was found, so a model's never lie on another host.

import { Downloads, Unfinished } from './downloads.js';
import { absolute, folderOf, KNOWN_EXTENSION, nameOf, newRoot, rootOf, stepsTo, withExtension } from './paths.js';

/** @typedef {import('./downloads.js').Download} Download */

/** Unlike decodeURIComponent, this takes a stray percent sign as it is. @type {(address: string) => string} */
const pathIn = (address) => absolute(new URLSearchParams(`=${new URL(address).pathname.replace(/[+&]/g, encodeURIComponent)}`).get(''));

/** @type {(text: string, base?: string) => string | undefined} */
export function webAddress(text, base) {
    const address = URL.canParse(text, base) ? new URL(text, base) : null;
    return ['http:', 'https:'].includes(address?.protocol) ? address.href : undefined;
}

export class Links {
    /**
     * By their roots. `address` is as it was named, and `last` its latest download. The first of those settles the path.
     * @type {Map<string, {address: string, path: string, last?: Download}>}
     */
    #links = new Map();
    /** The name that the viewer needs each download to have. @type {WeakMap<Download, string>} */
    #names = new WeakMap();
    #downloads = new Downloads();
    #asked = new Set();

    /** Whatever is read from now on is downloaded anew. */
    forgetDownloads() {
        this.#downloads.stop();
        [this.#downloads, this.#asked] = [new Downloads(), new Set()];
    }

    stop() {
        this.#downloads.stop();
    }

    get areWanted() {
        return this.#downloads.areWanted;
    }

    /** @type {(progress: import('./downloads.js').Progress) => Promise<void>} */
    async fetchWanted(progress) {
        const [downloads, asked] = [this.#downloads, [...this.#asked]];
        await downloads.fetchWanted((address) => `Downloading ${nameOf(pathIn(address))}`, progress);
        for (const address of asked) {
            const download = downloads.outcome(address);
            if (download instanceof Error || this.#names.has(download)) continue;
            const names = [download.url, address].map((address) => nameOf(pathIn(address)) || 'scene');
            this.#names.set(download, names.find((name) => KNOWN_EXTENSION.test(name)) ?? (await withExtension(names[1], download.blob)));
        }
    }

    /** The first of the addresses that has not failed, or else the first. @type {(addresses: string[]) => string} */
    #choose(addresses) {
        const hasFailed = (outcome) => outcome instanceof Error && !(outcome instanceof Unfinished);
        const chosen = addresses.find((address) => !hasFailed(this.#downloads.outcome(address))) ?? addresses[0];
        this.#asked.add(chosen);
        return chosen;
    }

    /** The path of the file that is at one of these addresses. @type {(addresses: string[]) => string} */
    link(addresses) {
        const address = this.#choose(addresses);
        const known = [...this.#links.values()].find((link) => link.address === address);
        const link = known ?? { address, path: `${newRoot('web')}/${nameOf(pathIn(address)) || 'scene'}` };
        const [root, download] = [rootOf(link.path), this.#downloads.outcome(address)];
        this.#links.set(root, link);
        if (!link.last && this.#names.has(download)) {
            link.path = `${root}${folderOf(pathIn(download.url))}/${this.#names.get(download)}`;
            link.last = download;
        }
        return link.path;
    }

    /** Whether it is a link's or lies beside one. @type {(path: string) => boolean} */
    cover = (path) => this.#links.has(rootOf(path));

    /** Of the links that have been downloaded. @type {() => string[]} */
    paths = () => [...this.#links.values()].filter(({ last }) => last).map(({ path }) => path);

    /** The link's, if the path is one. @type {(path: string) => string | undefined} */
    addressOf(path) {
        const link = this.#links.get(rootOf(path));
        return link?.path === path ? link.address : undefined;
    }

    /**
     * Where a file may be. After a redirect, that is beside the place that it led to. Hosts that send only
     * large files elsewhere still have the others beside the first address.
     * @type {(path: string) => string[]}
     */
    addressesOf(path) {
        const link = this.#links.get(rootOf(path));
        if (path === link.path) return [link.address];
        // The folder is left as the address spells it, since servers differ on what `+` and `%2F` mean.
        const relative = stepsTo(folderOf(link.path), path).map(encodeURIComponent).join('/');
        return [...new Set([link.last?.url ?? link.address, link.address].map((base) => new URL(relative, base).href))];
    }

    /** In the present load. @type {(path: string) => Blob | Error} */
    content(path) {
        const [link, download] = [this.#links.get(rootOf(path)), this.#downloads.outcome(this.#choose(this.addressesOf(path)))];
        if (download instanceof Error) return download;
        if (path === link.path) link.last = download;
        return download.blob;
    }

    /** As it was last downloaded, if the path is a link's. @type {(path: string) => Blob | undefined} */
    lastContent = (path) => (this.addressOf(path) ? this.#links.get(rootOf(path)).last?.blob : undefined);
}
