//! `init`: a starter script, and what an editor needs to complete and check it.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use luahud::{Error, Result};

use super::print;

const FILES: [(&str, &str); 3] = [
    ("hud.lua", include_str!("../../scripts/starter.lua")),
    ("types/luahud.lua", include_str!("../../scripts/types/luahud.lua")),
    (".luarc.json", include_str!("../../scripts/.luarc.json")),
];

pub fn run(folder: &Path) -> Result<()> {
    let place = |name: &str| if folder == Path::new(".") { name.into() } else { folder.join(name) };
    for (name, contents) in FILES {
        let path = place(name);
        let folders = path.parent().map_or(Ok(()), fs::create_dir_all);
        match folders.map(|()| File::create_new(&path).and_then(|mut file| file.write_all(contents.as_bytes()))) {
            Ok(Ok(())) => print(format!("wrote {}\n", path.display())),
            Ok(Err(cause)) if cause.kind() == ErrorKind::AlreadyExists => {
                print(format!("kept {}, which is already there\n", path.display()))
            }
            Ok(Err(cause)) | Err(cause) => return Err(Error::new(format!("cannot write {}: {cause}", path.display()))),
        }
    }
    print(format!("Start it, then edit it and save: luahud {:?}\n", place(FILES[0].0)));
    Ok(())
}
