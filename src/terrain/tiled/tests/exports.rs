//! Tiled itself writes each format and encoding, and each must give what the original gives.

use std::{fs, path::Path, process::Command};

use super::*;

fn tiled(folder: &Path, arguments: &[&str]) {
    let mut command = Command::new("tiled");
    command.args(arguments).current_dir(folder).env("QT_QPA_PLATFORM", "offscreen").env("XDG_CONFIG_HOME", folder);
    let output = command.output().expect("Tiled is installed");
    assert!(output.status.success(), "tiled {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
}

/// Everything but the places in the file.
fn facts(folder: &Path, name: &str) -> (Terrain, Vec<MapObject>, Vec<Value>) {
    let map = import(&Folder::Disk(folder.into()), name, None).unwrap();
    let mut layers = drawing(&map)["layers"].as_array().unwrap().clone();
    layers.retain(|layer| layer["name"] != "encoding" && layer["type"] == "tilelayer");
    let objects = map.objects.into_iter().map(|object| MapObject { file: String::new(), line: 0, ..object });
    (map.terrain, objects.collect(), layers)
}

fn assert_exports_agree(folder: &Path, name: &str, tileset: &str) {
    let original = facts(folder, name);
    assert!(original.0.blocked_count() > 0 && !original.1.is_empty());
    let text = fs::read_to_string(folder.join(name)).unwrap();
    let export = |source: &str, format: &str, options: &[&str]| {
        fs::write(folder.join("in.tmx"), source).unwrap();
        let out = format!("out.{format}");
        tiled(folder, &[options, &["--export-map", format, "in.tmx", &out]].concat());
        assert_eq!(facts(folder, &out), original, "{format} {options:?}");
        fs::read_to_string(folder.join(out)).unwrap()
    };

    let (width, height) = (original.0.width(), original.0.height());
    for encoding in ENCODINGS {
        // Tiled writes every layer in the encoding of the last one that it read.
        let cells = data(encoding, &vec![0; (width * height) as usize]);
        let last = format!("<layer name='encoding' width='{width}' height='{height}'>{cells}</layer></map>");
        for format in ["tmx", "json"] {
            let written = export(&text.replace("</map>", &last), format, &[]);
            let mark = match (format, encoding) {
                ("tmx", "xml") => "<tile gid=".into(),
                ("json", "xml" | "csv") => "\"data\":[".into(),
                _ => format!("\"{encoding}\""),
            };
            assert!(written.contains(&mark), "Tiled did not write {format} as {encoding}");
        }
    }
    tiled(folder, &["--export-tileset", "json", tileset, "set.json"]);
    for format in ["tmx", "json"] {
        export(&text, format, &["--embed-tilesets", "--detach-templates", "--minimize"]);
        assert!(export(&text.replace(tileset, "set.json"), format, &[]).contains("set.json"));
        // Chunks are 16 tiles square, so any other size would grow.
        if width % 16 == 0 && height % 16 == 0 {
            assert!(export(&text.replace("infinite=\"0\"", "infinite=\"1\""), format, &[]).contains("chunk"));
        }
    }
}

#[test]
#[ignore = "needs Tiled"]
fn the_demo_map_is_the_same_however_tiled_exports_it() {
    let root = tempfile::tempdir().unwrap();
    for part in ["maps", "art"] {
        fs::create_dir(root.path().join(part)).unwrap();
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("config/world").join(part)).unwrap() {
            let file = file.unwrap();
            if file.path().is_file() {
                fs::copy(file.path(), root.path().join(part).join(file.file_name())).unwrap();
            }
        }
    }
    assert_exports_agree(&root.path().join("maps"), "isle.tmx", "tiles.tsx");
}

#[test]
#[ignore = "needs Tiled"]
fn groups_shapes_and_templates_are_the_same_however_tiled_exports_them() {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in SAMPLER {
        fs::write(root.path().join(name), text).unwrap();
    }
    assert_exports_agree(root.path(), "sampler.tmx", "sampler.tsx");
}
