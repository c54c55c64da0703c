//! `init`: a starter script, and what an editor needs to complete and check it.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use luahud::{Error, Result};

use super::print;

const SCRIPT: &str = "hud.lua";
/// Each file's name and contents.
const FILES: [(&str, &str); 3] = [
    (SCRIPT, include_str!("../../scripts/starter.lua")),
    ("types/luahud.lua", include_str!("../../scripts/types/luahud.lua")),
    (".luarc.json", include_str!("../../scripts/.luarc.json")),
];

pub fn run(folder: &Path) -> Result<()> {
    let path_of = |name: &str| if folder == Path::new(".") { name.into() } else { folder.join(name) };
    for (name, contents) in FILES {
        let path: PathBuf = path_of(name);
        let unwritable = |cause| Error::io(format!("cannot write {}", path.display()), cause);
        if let Some(parent) = path.parent() {
            fs::create_dir_all(parent).map_err(unwritable)?;
        }
        match File::create_new(&path) {
            Ok(mut file) => {
                file.write_all(contents.as_bytes()).map_err(unwritable)?;
                print(format!("wrote {}\n", path.display()))?;
            }
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                print(format!("kept {}, which is already there\n", path.display()))?;
            }
            Err(cause) => return Err(unwritable(cause)),
        }
    }
    print(format!("Start it, then edit it and save: luahud {:?}\n", path_of(SCRIPT)))
}
