// Downloads that show their progress, and can be stopped.

/** @typedef {(title: string, share: number, canStop?: boolean) => void} Progress */
/** `url` is where it was found, after any redirect. @typedef {{blob: Blob, url: string}} Download */

/** Browsers keep about this many connections to a host, and refuse a queue of thousands. */
const AT_ONCE = 6;
const UNREACHABLE = 'the server cannot be reached, or does not let other sites read its files (CORS)';

/** The download has not been made yet, or was stopped. So nothing is known of the file. */
export class Unfinished extends Error {
    message = 'the download was stopped';
}

/** @type {(address: string, signal: AbortSignal, report: (share: number) => void) => Promise<Download | Error>} */
async function download(address, signal, report) {
    try {
        // The browser's copy is used only if the server says that it is current.
        const response = await fetch(address, { signal, cache: 'no-cache' });
        if (!response.ok) return new Error(`the download failed: the server answered with status ${response.status}`);
        const total = Number(response.headers.get('Content-Length'));
        let loaded = 0;
        const transform = (part, stream) => {
            stream.enqueue(part);
            loaded += part.length;
            // A compressed file is longer than its header says.
            report(loaded <= total ? loaded / total : 0);
        };
        const blob = await new Response(response.body?.pipeThrough(new TransformStream({ transform }))).blob();
        return { blob, url: response.url };
    } catch {
        return signal.aborted ? new Unfinished() : new Error(`the download failed: ${UNREACHABLE}`);
    }
}

/** The downloads of one load. Each address is asked for once. */
export class Downloads {
    /** @type {Map<string, Download | Error>} */
    #outcomes = new Map();
    /** @type {Set<string>} */
    #wanted = new Set();
    #controller = new AbortController();

    /** One that has yet to be made is noted for `fetchWanted`. @type {(address: string) => Download | Error} */
    outcome(address) {
        if (!this.#outcomes.has(address) && !this.#controller.signal.aborted) this.#wanted.add(address);
        return this.#outcomes.get(address) ?? new Unfinished();
    }

    get areWanted() {
        return this.#wanted.size > 0;
    }

    /** @type {(title: (address: string) => string, progress: Progress) => Promise<void>} */
    async fetchWanted(title, progress) {
        const waiting = [...this.#wanted];
        /** Of those that have begun, and have yet to end. @type {Map<string, number>} */
        const shares = new Map();
        const [count, { signal }] = [waiting.length, this.#controller];
        const show = () => {
            const done = [...shares.values()].reduce((sum, share) => sum + share, count - waiting.length - shares.size);
            if (shares.size && !signal.aborted) progress(title(shares.keys().next().value), done / count, true);
        };
        const work = async () => {
            for (let address; (address = waiting.shift()); shares.delete(address), show()) {
                const report = (share) => shares.set(address, share) && show();
                report(0);
                this.#outcomes.set(address, await download(address, signal, report));
            }
        };
        this.#wanted.clear();
        await Promise.all(Array.from({ length: AT_ONCE }, work));
    }

    /** Ends those under way, and makes no more. */
    stop() {
        this.#controller.abort();
        this.#wanted.clear();
    }
}
