// Chromium, and a plain file host that has the site in a folder of its own.

import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { PNG } from 'pngjs';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };
/** Only a hang takes this long. */
const PATIENCE = 600_000;

/** Serves each of `folders` under its key. */
export async function serve(folders) {
    const requests = [];
    const server = createServer(async (request, response) => {
        const path = decodeURIComponent(new URL(request.url, 'http://localhost').pathname);
        requests.push(request.url);
        const start = Object.keys(folders).find((start) => path.startsWith(start));
        try {
            const content = await readFile(join(folders[start], path.slice(start.length)));
            response.writeHead(200, { 'Content-Type': TYPES[extname(path)] ?? 'application/octet-stream' }).end(content);
        } catch {
            response.writeHead(404).end();
        }
    });
    await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
    server.unref();
    return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

export function launch(...flags) {
    return chromium.launch({
        executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
        args: [
            '--enable-unsafe-webgpu',
            '--enable-features=Vulkan',
            '--use-vulkan=swiftshader',
            '--use-angle=swiftshader',
            // A software driver on a busy machine can take longer to compile than the watchdog allows.
            '--disable-gpu-watchdog',
            ...flags,
        ],
    });
}

/** A page, with all that its console says and every address that it asks for. */
export async function visit(browser, options = {}) {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(PATIENCE);
    const [page, said, asked] = [await context.newPage(), [], []];
    context.on('console', (message) => said.push(message.text()));
    context.on('weberror', (error) => said.push(String(error.error())));
    context.on('request', (request) => asked.push(request.url()));
    const rest = async () => {
        await page.waitForFunction(() => ['settled', 'failed'].includes(document.body.dataset.state));
        return page.getAttribute('body', 'data-state');
    };
    const picture = async () => {
        if ((await rest()) === 'failed') throw new Error(await page.innerText('body'));
        return PNG.sync.read(await page.screenshot());
    };
    return { page, context, said, asked, rest, picture };
}

/** The mean difference of the colour channels, as a share of their mean in `expected`. */
export function difference(actual, expected) {
    if (actual.width !== expected.width || actual.height !== expected.height) throw new Error('the sizes differ');
    let [apart, sum] = [0, 0];
    expected.data.forEach((value, index) => {
        if (index % 4 !== 3) [apart, sum] = [apart + Math.abs(value - actual.data[index]), sum + value];
    });
    return apart / sum;
}
