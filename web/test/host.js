// A plain file host.

import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

/**
 * Serves each of `folders` under its key, to any site, and lets browsers keep the files for an hour. `routes` has
 * other answers, by the exact spelling of their paths: a content, or a function that is given the response.
 */
export async function serve(folders = {}) {
    const [requests, routes] = [[], {}];
    const server = createServer(async (request, response) => {
        const { pathname } = new URL(request.url, 'http://localhost');
        const [path, route] = [decodeURIComponent(pathname), routes[pathname]];
        requests.push(request.url);
        response.setHeader('Access-Control-Allow-Origin', '*');
        if (route instanceof Function) return route(response);
        const start = Object.keys(folders).find((start) => path.startsWith(start));
        try {
            const content = route ?? (await readFile(join(folders[start], path.slice(start.length))));
            const type = TYPES[extname(path)] ?? 'application/octet-stream';
            response.writeHead(200, { 'Content-Type': type, 'Cache-Control': 'max-age=3600' }).end(content);
        } catch {
            response.writeHead(404).end();
        }
    });
    await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
    server.on('connection', (socket) => socket.unref()).unref();
    return { origin: `http://127.0.0.1:${server.address().port}`, requests, routes };
}

export const redirect = (Location) => (response) => response.writeHead(302, { Location }).end();

/** A route that never answers. It has `begun` once it is asked, and is `dropped` once the client gives up. */
export function hang() {
    let answer;
    const begun = new Promise((resolve) => (answer = resolve));
    const dropped = begun.then((response) => new Promise((resolve) => response.on('close', resolve)));
    return Object.assign((response) => answer(response), { begun, dropped });
}
