// Shows the baked scene at `?scene=ADDRESS`, or `level.glb`, and plays its animation.

import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { loadBaked } from './baked.js';

const status = document.querySelector('p');

/** The exposure that brings what the camera sees to a middle grey. The scene's light is in cd/m². */
function meter(renderer, scene, camera) {
    const [target, pixels] = [new THREE.WebGLRenderTarget(32, 32, { type: THREE.FloatType }), new Float32Array(4096)];
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    renderer.readRenderTargetPixels(target, 0, 0, 32, 32, pixels);
    renderer.setRenderTarget(null);
    target.dispose();
    const roots = pixels.filter((green, index) => index % 4 === 1 && green > 0).map((green) => green ** 0.25);
    return roots.length ? 0.18 * (roots.length / roots.reduce((sum, root) => sum + root)) ** 4 : 1;
}

async function show(address) {
    const level = await loadBaked(address);
    const scene = new THREE.Scene().add(level.scene);
    // A background colour is not exposed, so the sky is the inside of a ball.
    const sky = new THREE.Mesh(new THREE.SphereGeometry(), new THREE.MeshBasicMaterial({ color: level.sky, side: THREE.BackSide }));
    const renderer = new THREE.WebGLRenderer({ antialias: true });
    renderer.shadowMap.enabled = true;
    renderer.toneMapping = THREE.NeutralToneMapping;
    document.body.append(renderer.domElement);

    const { center, radius } = new THREE.Box3().setFromObject(scene).getBoundingSphere(new THREE.Sphere());
    sky.position.copy(center);
    sky.scale.setScalar(20 * radius);
    scene.add(sky);
    const [own] = level.cameras;
    const camera = new THREE.PerspectiveCamera(own?.fov ?? 50, 1, radius / 500, radius * 50);
    const controls = new OrbitControls(camera, renderer.domElement);
    camera.position.set(radius, radius, radius).add(center);
    controls.target.copy(center);
    if (own) {
        own.getWorldPosition(camera.position);
        own.getWorldDirection(controls.target).multiplyScalar(radius / 2).add(camera.position);
    }
    const resize = () => {
        renderer.setSize(innerWidth, innerHeight);
        camera.aspect = innerWidth / innerHeight;
        camera.updateProjectionMatrix();
    };
    const expose = () => (renderer.toneMappingExposure = meter(renderer, scene, camera));
    addEventListener('resize', resize);
    controls.addEventListener('end', expose);
    resize();
    controls.update();
    expose();

    const mixer = new THREE.AnimationMixer(level.scene);
    level.animations.slice(0, 1).forEach((clip) => mixer.clipAction(clip).play());
    const draw = (milliseconds = 0) => {
        mixer.setTime(milliseconds / 1000);
        renderer.render(scene, camera);
    };
    controls.addEventListener('change', () => level.animations.length || draw());
    controls.addEventListener('end', () => draw(performance.now()));
    addEventListener('resize', () => draw(performance.now()));
    if (level.animations.length) renderer.setAnimationLoop(draw);
    draw();
}

try {
    await show(new URLSearchParams(location.search).get('scene') ?? 'level.glb');
    status.textContent = 'Drag to orbit';
} catch (error) {
    status.textContent = `The scene cannot be shown: ${error.message}`;
}
