// Chromium, and its pages.

import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { PNG } from 'pngjs';

/** Only a hang takes this long. */
export const PATIENCE = 600_000;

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
