//! `hipkern compile`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hipkern::{CodeObject, Target, Vendor};

use crate::output::{self, Style};
use crate::{Outcome, source};

#[derive(clap::Args)]
pub struct Arguments {
    /// A HIP or CUDA file, or AMD assembly ending in .s
    file: PathBuf,
    /// The archs, such as gfx942,gfx1100,sm_90
    #[arg(long, required = true, value_delimiter = ',')]
    arch: Vec<Target>,
    /// The file to write. With several archs, a folder that gets a file for each
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: source::Options,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (compiled, all) = source::compile_all(&arguments.options.program(&arguments.file)?, &arguments.arch);
    for code in &compiled {
        let mut said = output::size(code.bytes().len() as u64);
        // A failure leaves no files, so that a build does not go on with some of them.
        if let Some(out) = arguments.output.as_deref().filter(|_| all) {
            let is_folder =
                compiled.len() > 1 || out.is_dir() || out.to_string_lossy().ends_with(std::path::is_separator);
            let path = if is_folder { out.join(file_name(&arguments.file, code)) } else { out.to_owned() };
            if fs::canonicalize(&path)
                .is_ok_and(|path| fs::canonicalize(&arguments.file).is_ok_and(|file| file == path))
            {
                return Err(format!("{} is the source; give -o another name", path.display()).into());
            }
            write(&path, code.bytes())
                .map_err(|why| format!("cannot write {}: {}; give -o another place", path.display(), why.kind()))?;
            said += &format!(", {}", path.display());
        }
        output::line(format_args!("{} {}: {said}", Style::Green.paint("ok"), code.target()))?;
    }
    Ok(all)
}

fn file_name(source: &Path, code: &CodeObject) -> String {
    let ending = match code.target().vendor() {
        Vendor::Amd => "hsaco",
        Vendor::Nvidia => "cubin",
        _ => "so",
    };
    let (stem, target) = (source.file_stem().unwrap_or_default(), code.target().to_string().replace(':', "_"));
    format!("{}.{target}.{ending}", stem.to_string_lossy())
}

/// A regular file is replaced in one step. A link, a pipe or a device is written through.
fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |part| fs::File::create_new(part))?;
    file.write_all(bytes)?;
    // On Windows, `persist` takes no long path.
    fs::rename(file.into_temp_path(), path)
}
