//! The real window, on an X server of its own, driven from outside.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use image::{GenericImageView, RgbImage};
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

use crate::program::Program;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(240);

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

struct Desktop {
    display: String,
    /// Where the server keeps its pixels.
    folder: tempfile::TempDir,
    _server: Running,
}

impl Desktop {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // The server picks a free display, and prints its number once it is ready.
        let mut command = Command::new("Xvfb");
        command
            .args("-displayfd 1 -screen 0 900x600x24 -nolisten tcp -noreset -fbdir".split(' '))
            .arg(folder.path());
        let server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Running(server.expect("Xvfb is needed; scripts/test installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), folder, _server: server }
    }

    /// Runs xdotool, and gives what it printed if it succeeded.
    fn try_to(&self, line: &str) -> Option<String> {
        let output = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).output();
        let output = output.expect("xdotool is needed; scripts/test installs it");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn act(&self, line: &str) {
        self.try_to(line).unwrap_or_else(|| panic!("xdotool {line} failed"));
    }

    /// Asks as a window manager's button does.
    fn close(&self, window: &str) {
        let (server, window) = (x11rb::connect(Some(&self.display)).unwrap().0, window.parse().unwrap());
        let [protocols, delete] = ["WM_PROTOCOLS", "WM_DELETE_WINDOW"]
            .map(|name| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom);
        let message = ClientMessageEvent::new(32, window, protocols, [delete, 0, 0, 0, 0]);
        server.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    }

    fn wait_for_title(&self, title: &str) -> String {
        until(title, || {
            let window = self.try_to("search --onlyvisible --name voxcone")?;
            (self.try_to(&format!("getwindowname {window}"))? == title).then_some(window)
        })
    }

    /// The screen, from an X window dump: big-endian fields, and the pixels last.
    fn screenshot(&self) -> RgbImage {
        let dump = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let [width, height, stride] = [4, 5, 12].map(|field| u32::from_be_bytes(dump.as_chunks().0[field]));
        let pixels = &dump[dump.len() - (height * stride) as usize..];
        RgbImage::from_fn(width, height, |x, y| {
            let start = (y * stride + 4 * x) as usize;
            [2, 1, 0].map(|channel| pixels[start + channel]).into()
        })
    }

    /// Waits until the red wall is seen at the left, and the green one beyond `green_from`.
    fn wait_for_the_room(&self, green_from: u32) {
        until("the room", || {
            let screen = self.screenshot();
            let count = |from, width, channel: usize| {
                let is_tinted =
                    |pixel: [u8; 3]| pixel[channel] / 3 * 2 > pixel[1 - channel].max(pixel[2]).max(20);
                screen.view(from, 0, width, 300).pixels().filter(|(_, _, pixel)| is_tinted(pixel.0)).count()
            };
            (count(0, 200, 0) > 1000 && count(green_from, 200, 1) > 1000).then_some(())
        });
    }
}

/// Opens a small room with one lamp, from `room.toml`, starting `depth` folders below that. Gives the process and its window.
fn open_room(program: &Program, desktop: &Desktop, depth: usize) -> (Running, String) {
    let settings = "version = 1\nscene = 'builtin:cornell'\n[voxels]\nresolution = 16\nquality = 'low'\n\
                    [view]\neye = [0, 1, 3]\ntarget = [0, 1, 0]\nfov = 60\n\
                    [[lights]]\nkind = 'point'\nposition = [0, 1.5, 0.5]\nintensity = 200\n\
                    [cones]\nbounces = 0\n[picture]\nstill_frames = 4\n";
    fs::write(program.path("room.toml"), settings).unwrap();
    let mut command =
        program.command(&format!("{}room.toml --size 700x420 --scale 0.25", "../".repeat(depth)));
    let folder = program.path(&"below/".repeat(depth));
    fs::create_dir_all(&folder).unwrap();
    command.current_dir(folder);
    command.env("DISPLAY", &desktop.display).env("WINIT_X11_SCALE_FACTOR", "1").env_remove("WAYLAND_DISPLAY");
    let viewer = Running(command.spawn().unwrap());
    let window = desktop.wait_for_title("room.toml - voxcone");
    desktop.act(&format!("windowmove {window} 0 0 windowfocus --sync {window} mousemove 20 60"));
    (viewer, window)
}

fn remove_lamp(desktop: &Desktop, window: &str) {
    desktop.wait_for_the_room(200);
    desktop.act(&format!("windowsize {window} 900 420"));
    desktop.wait_for_the_room(380);

    // Choosing the light by its handle and removing it is an edit, which the title shows.
    // A second click would choose the wall behind it.
    desktop.act("mousemove 284 148 click 1");
    until("the light to be removed", || {
        desktop.act("key Delete");
        desktop.try_to(&format!("getwindowname {window}")).filter(|title| title.contains('*'))
    });
}

#[test]
fn the_window_draws_flies_resizes_saves_and_quits_and_render_gives_its_picture() {
    let (program, desktop) = (Program::new(), Desktop::start());
    let (mut viewer, window) = open_room(&program, &desktop, 0);
    remove_lamp(&desktop, &window);
    // The server draws the pointer into the pixels that are read below.
    desktop.act("mousemove 20 60 key w");
    desktop.act("key ctrl+s");
    desktop.wait_for_title("room.toml - voxcone");
    let saved: toml::Table = fs::read_to_string(program.path("room.toml")).unwrap().parse().unwrap();
    assert!(!saved.contains_key("lights") && saved["view"]["eye"][2].as_float().unwrap() < 3.0, "{saved}");

    // A change on disk is taken up. The albedo has no noise, so the two pictures can be compared.
    let text = fs::read_to_string(program.path("room.toml")).unwrap();
    let text = text.replace("[picture]", "[picture]\nlayer = 'albedo'\nantialiasing = false");
    fs::write(program.path("room.toml"), text).unwrap();
    until("the albedo", || (desktop.screenshot().get_pixel(284, 150).0 == [222; 3]).then_some(()));
    let before = desktop.screenshot();
    desktop.act("key F12");
    until("the dialog", || {
        (desktop.screenshot().get_pixel(284, 150) != before.get_pixel(284, 150)).then_some(())
    });
    until("the picture to be saved", || {
        desktop.act("key Return");
        program.path("room.picture-1.png").exists().then_some(())
    });
    desktop.act("key ctrl+q");
    assert!(until("the window to close", || viewer.0.try_wait().unwrap()).success());

    let shown = program.picture("room.picture-1.png");
    program.run(&format!(
        "render room.toml -o rendered.png --frames 4 --size {}x{}",
        shown.width(),
        shown.height()
    ));
    assert!(shown == program.picture("rendered.png"));
}

#[test]
fn a_killed_window_s_edit_is_restored_at_the_next_start() {
    let (program, desktop) = (Program::new(), Desktop::start());
    let copies = || fs::read_dir(program.path("state/voxcone/recovery")).into_iter().flatten().flatten();
    let (viewer, window) = open_room(&program, &desktop, 0);
    remove_lamp(&desktop, &window);
    until("a copy", || copies().find(|copy| copy.path().join("origin.json").exists()));
    drop(viewer);

    let (mut viewer, _) = open_room(&program, &desktop, 1);
    desktop.act("key Return");
    desktop.wait_for_title("room.toml* - voxcone");
    desktop.act("key ctrl+s");
    desktop.wait_for_title("room.toml - voxcone");
    desktop.act("key ctrl+q");
    assert!(until("the window to close", || viewer.0.try_wait().unwrap()).success());
    assert!(!fs::read_to_string(program.path("room.toml")).unwrap().contains("lights"));
    assert_eq!(copies().count(), 0);
}

#[test]
fn closing_the_window_while_a_number_is_typed_keeps_the_number_and_asks() {
    let (program, desktop) = (Program::new(), Desktop::start());
    let (mut viewer, window) = open_room(&program, &desktop, 0);
    desktop.wait_for_the_room(200);
    // The Lights tab has the exposure's compensation here, and a field that is typed into is black.
    desktop.act("mousemove 645 125 click 1");
    until("the field", || (desktop.screenshot().get_pixel(592, 125)[0] < 20).then_some(()));
    let field = || desktop.screenshot().view(590, 118, 50, 14).to_image();
    let before = field();
    desktop.act("type 1.5");
    until("the number", || (field() != before).then_some(()));
    desktop.act("mousemove 20 60");
    desktop.close(&window);
    desktop.wait_for_title("room.toml* - voxcone");
    desktop.act("mousemove 212 244");
    let status = until("the window to close", || {
        desktop.act("click 1");
        viewer.0.try_wait().unwrap()
    });
    let saved = fs::read_to_string(program.path("room.toml")).unwrap();
    assert!(status.success() && saved.contains("compensation = 1.5"), "{saved}");
}

#[test]
fn a_small_size_is_given_in_pixels_on_a_dense_screen() {
    let (program, desktop) = (Program::new(), Desktop::start());
    let mut command = program.command("builtin:cornell --size 500x300 --resolution 16");
    command.env("DISPLAY", &desktop.display).env("WINIT_X11_SCALE_FACTOR", "2").env_remove("WAYLAND_DISPLAY");
    let _viewer = Running(command.spawn().unwrap());
    let window = desktop.wait_for_title("builtin:cornell - voxcone");
    let geometry = desktop.try_to(&format!("getwindowgeometry {window}")).unwrap();
    assert!(geometry.ends_with(" 500x300"), "{geometry}");
}

#[test]
fn with_no_display_the_message_says_what_to_do() {
    let program = Program::new();
    let mut command = program.command("view builtin:cornell");
    let output = command
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .output()
        .unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
    assert!(message.contains("no display") && message.contains("voxcone render"), "{message}");
}
