// How the page finds files and reads its address. These need no browser.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readAddress } from '../address.js';
import { Files } from '../files.js';
import { folderOf, nameOf, plain } from '../paths.js';
import { hang, redirect, serve } from './host.js';

const add = (files, contents) => files.add(Object.entries(contents).map(([path, text]) => [path, new Blob([text])]));

/** As `with_files` in the viewer. */
async function load(files, attempt) {
    for (files.beginLoad(); ; await files.links.fetchWanted(() => {})) {
        files.beginAttempt();
        const outcome = attempt();
        if (!files.endAttempt()) return outcome;
    }
}

/** As a loader looks for a file: where it is named, and then in the folder itself. */
function locate(files, folder, name) {
    const exists = (path) => {
        try {
            return files.size(path) !== undefined;
        } catch {
            return false;
        }
    };
    return [name, nameOf(name)].map((name) => `${folder}/${name}`).find(exists);
}

/** The text of a model and of each file that it names, or why there is none. */
async function open(files, model, ...names) {
    const read = (path) => {
        try {
            return path ? files.content(path).text() : 'missing';
        } catch (error) {
            return error.message;
        }
    };
    const attempt = () => {
        const path = model instanceof Function ? model() : model;
        const text = read(path);
        return [text, ...(text instanceof Promise ? names : []).map((name) => read(locate(files, folderOf(path), name)))];
    };
    return Promise.all(await load(files, attempt));
}

/** The file that settings call `name`. */
const named = (files, settings, name) => () => files.namedFile(folderOf(settings), name, locate(files, folderOf(settings), name));

async function linked(scene, routes) {
    const host = await serve();
    Object.assign(host.routes, routes);
    const files = new Files(readAddress(new URL(`${host.origin}/?scene=${scene}`)).scenes, `${host.origin}/site/`);
    return { host, files, scene: () => files.firstScene() };
}

test('a model never takes the files of another, and takes those that are supplied for it', async () => {
    const files = new Files([], '');
    const [first] = add(files, { 'scene.gltf': 'first', 'skin.png': 'first skin' });
    const [second] = add(files, { 'scene.gltf': 'second', 'a/eye.png': 'left' });
    const names = ['maps/skin.png', 'a/eye.png', 'b/eye.png'];
    assert.deepEqual(await open(files, second, ...names), ['second', 'missing', 'left', 'missing']);

    assert.equal(files.completeScene(add(files, { 'other.png': '' }), undefined, [second]), false);
    assert.ok(files.completeScene(add(files, { 'Skin.PNG': 'second skin', 'eye.png': 'right' }), undefined, [second]));
    assert.deepEqual(await open(files, second, ...names), ['second', 'second skin', 'left', 'right']);
    assert.deepEqual(await open(files, first, 'skin.png'), ['first', 'first skin']);
});

test('a load that failed is completed in any order, but not by another model', async () => {
    const files = new Files([], '');
    const [model] = add(files, { 'a.gltf': 'model' });
    await open(files, model, 'a.bin');
    const other = add(files, { 'b.gltf': '', 'a.bin': 'not its own' });
    assert.equal(files.completeLoad(other, other[0]), false);
    assert.ok(files.completeLoad(add(files, { 'skin.png': 'skin' })));
    await open(files, model, 'a.bin');
    assert.ok(files.completeLoad(add(files, { 'a.bin': 'buffer' })));
    assert.deepEqual(await open(files, model, 'a.bin', 'maps/skin.png'), ['model', 'buffer', 'skin']);
});

test('settings find a scene that comes before or after them, and tell two of one name apart', async () => {
    const files = new Files([], '');
    const [settings] = add(files, { 'look.toml': '' });
    assert.deepEqual(await open(files, named(files, settings, '../models/a.obj')), ['missing']);
    const [older] = add(files, { 'house/models/a.obj': 'older' });
    assert.ok(files.completeLoad([older], older));
    assert.deepEqual(await open(files, named(files, settings, '../models/a.obj')), ['older']);
    assert.equal(files.nameOf(folderOf(settings), older), '../models/a.obj');
    assert.equal(files.nameOf('', 'town.sculpture.glb'), 'town.sculpture.glb');

    const [newer] = add(files, { 'house/models/a.obj': 'newer' });
    for (const [path, text] of [[older, 'older'], [newer, 'newer']]) {
        assert.deepEqual(await open(files, named(files, settings, files.nameOf(folderOf(newer), path))), [text]);
    }
});

test('the files of a linked scene are sought where a redirect leads, with the folder spelled as it is there', async () => {
    const { host, files, scene } = await linked('/latest', {
        '/latest': redirect('/v+1/models/a.gltf'),
        '/v+1/models/a.gltf': 'one',
        '/v+1/textures/a%20b.png': 'skin one',
        '/v%2F2/models/a.gltf': 'two',
        '/v%2F2/textures/a%20b.png': 'skin two',
    });
    assert.deepEqual(await open(files, scene, '../textures/a b.png'), ['one', 'skin one']);
    assert.deepEqual(host.requests, ['/latest', '/v+1/models/a.gltf', '/v+1/textures/a%20b.png']);
    const path = await load(files, scene);
    assert.deepEqual([plain(path), files.nameOf(folderOf(path), path)], ['v+1/models/a.gltf', `${host.origin}/latest`]);

    host.routes['/latest'] = redirect('/v%2F2/models/a.gltf');
    assert.deepEqual(await open(files, path, '../textures/a b.png'), ['two', 'skin two']);
});

test('a scene that alone is sent elsewhere keeps its name and its other files', async () => {
    const { files, scene } = await linked('/a+b/c.gltf.', { '/a+b/c.gltf': redirect('/store/17'), '/store/17': '{}', '/a+b/c.bin': 'bin' });
    assert.deepEqual(await open(files, scene, 'c.bin'), ['{}', 'bin']);
    assert.equal(nameOf(await load(files, scene)), 'c.gltf');
});

test('a model with no extension is known by its content', async () => {
    for (const [content, name] of [['glTF\x02', 'get.php.glb'], ['{ "asset": {} }', 'get.php.gltf'], ['<html>', 'get.php']]) {
        const { files, scene } = await linked('/get.php%3Fid=3', { '/get.php': content });
        assert.equal(nameOf(await load(files, scene)), name);
    }
});

test('a download that hangs is stopped, and the model goes without it until it is supplied', async () => {
    const hanging = hang();
    const { files, scene } = await linked('/a.obj', { '/a.obj': 'model', '/skin.png': hanging });
    const loading = open(files, scene, 'skin.png');
    await hanging.begun;
    files.links.stop();
    assert.deepEqual(await loading, ['model', 'the download was stopped']);
    assert.ok(files.completeScene(add(files, { 'skin.png': 'skin' }), undefined, [scene()]));
    assert.deepEqual(await open(files, scene, 'skin.png'), ['model', 'skin']);
});

test('settings whose address is dead take the file when it is supplied', async () => {
    const { host, files } = await linked('', {});
    const [settings] = add(files, { 'look.toml': '' });
    const scene = named(files, settings, `${host.origin}/a%20b.glb`);
    assert.match((await open(files, scene))[0], /404/);
    const [supplied] = add(files, { 'a b.glb': 'model' });
    assert.ok(files.completeLoad([supplied], supplied));
    assert.deepEqual(await open(files, scene), ['model']);
});

test('a view link may name files by their paths on the host of its scene', async () => {
    const { files } = await linked('/looks/dusk.toml', { '/a%20b/house.glb': 'house' });
    assert.deepEqual(await open(files, () => files.namedFile('', '/link/a b/house.glb')), ['house']);
});

test('what a sentence puts after a link is no part of it', () => {
    const read = (rest) => readAddress(new URL(`https://example.org/${rest}`));
    for (const end of ['', '.', ').', ',', '!', '...', '"', '”', '。', '>']) {
        assert.equal(read(`?scene=builtin:town${end}`).scenes[0], 'builtin:town');
        assert.equal(read(`?scene=a.glb#view=Ab-_${end}`).fragment, 'Ab-_');
        assert.equal(read(`?scene=a.glb&panels=off${end}`).showsPanels, false);
    }
    assert.deepEqual(read('?scene=a+b(1)').scenes, ['a+b(1', 'a+b(1)', 'a b(1', 'a b(1)']);
});
