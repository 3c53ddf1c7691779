//! The files that are written.

use glam::{UVec2, Vec3};

use super::*;
use crate::io::{Output, load_sky, save_exr, save_png};

fn entries(folder: &Folder) -> usize {
    fs::read_dir(folder.path("")).unwrap().count()
}

#[test]
fn pictures_read_back_exactly() {
    let (folder, size) = (Folder::new(), UVec2::new(1, 2));
    save_png(&Output::create(folder.path("a.png")).unwrap(), size, &[RED, GREEN]).unwrap();
    assert_eq!(image::open(folder.path("a.png")).unwrap().into_rgba8().get_pixel(0, 1).0, GREEN);
    let radiance = [Vec3::new(1e6, 0.1, 0.0), Vec3::splat(1e-9)];
    save_exr(&Output::create(folder.path("a.exr")).unwrap(), size, &radiance).unwrap();
    let sky = load_sky(folder.path("a.exr")).unwrap();
    assert_eq!((sky.size, &sky.radiance[..]), (size, &radiance[..]));
    assert!(load_sky(folder.path("a.png")).unwrap_err().to_string().contains("a.png: a sky must be"));
}

#[test]
fn a_png_is_tagged_as_srgb() {
    let folder = Folder::new();
    save_png(&Output::create(folder.path("a.png")).unwrap(), UVec2::ONE, &[RED]).unwrap();
    let decoder = png::Decoder::new(Cursor::new(fs::read(folder.path("a.png")).unwrap()));
    assert!(decoder.read_info().unwrap().info().srgb.is_some());
}

#[test]
fn the_old_file_stays_until_the_new_one_is_whole() {
    let folder = Folder::new().with("a", "old");
    let output = Output::create(folder.path("a")).unwrap();
    assert_eq!((fs::read(output.path()).unwrap(), entries(&folder)), (b"old".to_vec(), 1));
    output.write(b"new").unwrap();
    assert_eq!((fs::read(output.path()).unwrap(), entries(&folder)), (b"new".to_vec(), 1));
}

#[test]
fn a_place_that_cannot_be_written_is_reported_at_once() {
    let folder = Folder::new().with("file", "").with("folder/file", "");
    for name in ["absent/a.png", "file/a.png", "folder", "new/", &"long".repeat(80)] {
        let message = Output::create(folder.path(name)).unwrap_err().to_string();
        assert!(message.contains(name) && !message.contains(".voxcone"), "{message}");
    }
    assert_eq!(entries(&folder), 2);
}

#[cfg(unix)]
#[test]
fn permissions_are_ordinary_or_kept_and_links_are_followed() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new().with("plain", "").with("private", "");
    let mode = |name: &str| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    fs::set_permissions(folder.path("private"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("private", folder.path("link")).unwrap();
    for name in ["new", "link"] {
        Output::create(folder.path(name)).unwrap().write(b"x").unwrap();
    }
    assert_eq!((mode("new"), mode("private")), (mode("plain"), 0o640));
    assert!(folder.path("link").is_symlink() && fs::read(folder.path("private")).unwrap() == b"x");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_to_a_file_that_does_not_exist_yet() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("new", folder.path("link")).unwrap();
    Output::create(folder.path("link")).unwrap().write(b"x").unwrap();
    assert!(folder.path("link").is_symlink() && fs::read(folder.path("new")).unwrap() == b"x");
}
