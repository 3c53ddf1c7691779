//! Every parser on seeded corruptions of sound files.
//!
//! For a longer run, set `VOXCONE_MUTATIONS` to the number of rounds for each file, and
//! `VOXCONE_MUTATE` to a folder of further files to start from.

use std::{env, panic::catch_unwind};

use super::{
    damage::{gltf_fixtures, is_refused_or_sound, sized_fixtures},
    gltf_file::File,
    *,
};
use crate::{io::load_sky, math::Random};

const LIBRARY: &str = "newmtl paint\nKd 1 0.5 0\nKe 1\nNs 10\nd 0.5\nillum 2\nmap_Kd -s 2 2 -clamp on a.png\nbump -bm 2 a.png\n";

fn corrupt(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    const SPLICES: [&[u8]; 12] = [
        b"\xff\xff\xff\x7f",
        b"\xff\xff\xff\xff",
        b"\0\0\0\0",
        b"9999999999",
        b"-",
        b"\n",
        b"1e39",
        b"nan",
        b"0",
        b"1",
        b",",
        "é".as_bytes(),
    ];
    let mut bytes = bytes.to_vec();
    for _ in 0..=random.bits() % 3 {
        let [at, other] = [(); 2].map(|()| random.bits() as usize % bytes.len());
        let splice = SPLICES[random.bits() as usize % SPLICES.len()];
        let piece = other..bytes.len().min(other + 1 + random.bits() as usize % 32);
        match random.bits() % 8 {
            0 | 1 => bytes[at] ^= 1 << (random.bits() % 8),
            2 => bytes[at] = random.bits() as u8,
            3 => bytes[at..].iter_mut().zip(splice).for_each(|(byte, new)| *byte = *new),
            4 => drop(bytes.splice(at..at, splice.iter().copied())),
            5 => drop(bytes.splice(at..at, bytes[piece].to_vec())),
            6 if piece.len() < bytes.len() => drop(bytes.drain(piece)),
            _ => bytes.truncate(at + 1),
        }
    }
    bytes
}

/// Gives corruptions of `sound` to `is_refused`, which must notice some of them.
fn mutate(name: &str, sound: &[u8], is_refused: impl Fn(&[u8]) -> bool + std::panic::RefUnwindSafe) {
    let rounds = env::var("VOXCONE_MUTATIONS").map_or(300, |rounds| rounds.parse().unwrap());
    let refused = (0..rounds).filter(|&seed| {
        let bytes = corrupt(sound, &mut Random::new(seed));
        catch_unwind(|| is_refused(&bytes)).unwrap_or_else(|_| panic!("{name} with seed {seed}"))
    });
    assert!(refused.count() > 0, "{name}");
}

#[test]
fn models() {
    let texts = [
        ("a.obj", obj::SQUARE.to_owned()),
        ("a.obj", obj::SQUARE.replace("vn", "s 1\n#") + "f 4 3 2 1 -1\n"),
        ("a.ply", ply::text()),
        ("a.stl", stl::TEXT.to_owned()),
        #[cfg(feature = "fbx")]
        ("a.fbx", fbx::skinned()),
        #[cfg(feature = "fbx")]
        ("a.fbx", fbx::morphed()),
        #[cfg(feature = "fbx")]
        ("a.fbx", fbx::staged()),
        #[cfg(feature = "fbx")]
        ("a.fbx", fbx::smoothed(&fbx::skinned(), 1)),
        #[cfg(feature = "fbx")]
        ("a.fbx", fbx_curves::repeating()),
    ];
    let mut files = sized_fixtures();
    files.extend(texts.map(|(name, text)| (name, text.into_bytes())));
    #[cfg(feature = "fbx")]
    files.push(("a.fbx", fbx::binary()));
    let folder = Folder::new();
    for (name, sound) in files {
        mutate(name, &sound, |bytes| is_refused_or_sound(folder.load(name, bytes)));
    }
    for entry in env::var_os("VOXCONE_MUTATE").into_iter().flat_map(|more| fs::read_dir(more).unwrap()) {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        mutate(&name, &fs::read(&path).unwrap(), |bytes| is_refused_or_sound(folder.load(&name, bytes)));
    }
}

/// Draco and meshopt streams, indices, joints and keys, under JSON that is whole.
#[test]
fn gltf_buffers() {
    let folder = Folder::new();
    for file in gltf_fixtures() {
        mutate("a buffer", &file.buffer, |bytes| {
            let mut buffer = bytes.to_vec();
            buffer.resize(file.buffer.len(), 0xff);
            let loaded = folder.load("a.glb", File { buffer, ..file.clone() }.glb());
            loaded.as_ref().is_ok_and(|model| !model.warnings.is_empty()) | is_refused_or_sound(loaded)
        });
    }
}

/// None of these may cost the model more than a warning, unless it claims a size past the limit.
#[test]
fn libraries_and_textures() {
    let folder = Folder::new().with("a.mtl", LIBRARY);
    let formats =
        [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Bmp, ImageFormat::Gif];
    let images = formats.map(|format| image(format, &[RED, GREEN])).into_iter().chain(ktx2::images());
    for (name, sound) in images.map(|bytes| ("a.png", bytes)).chain([("a.mtl", LIBRARY.into())]) {
        mutate(name, &sound, |bytes| {
            fs::write(folder.path(name), bytes).unwrap();
            match folder.load("model.obj", obj::SQUARE) {
                Ok(model) => !model.warnings.is_empty() | is_refused_or_sound(Ok(model)),
                Err(error) => {
                    assert!(matches!(error.cause, crate::io::Cause::TooLarge(_)), "{error}");
                    true
                }
            }
        });
        fs::write(folder.path(name), sound).unwrap();
    }
}

#[test]
fn skies() {
    let folder = Folder::new();
    let color = [("R", [1.0, 2.0]), ("G", [3.0, 4.0]), ("B", [5.0, 6.0])];
    for sound in [skies::RADIANCE.to_vec(), skies::open_exr(&color), skies::open_exr(&[("Y", [1.0; 2])])] {
        mutate("a sky", &sound, |bytes| {
            fs::write(folder.path("sky"), bytes).unwrap();
            let sky = load_sky(folder.path("sky"));
            assert!(sky.iter().flat_map(|sky| &sky.radiance).all(|texel| texel.is_finite()));
            sky.is_err()
        });
    }
}
