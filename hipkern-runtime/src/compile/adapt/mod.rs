//! Changes what a compiler would misread in the user's files. Most programs need no change.

mod initialisers;

use hipkern_source::{Edits, lines};

use super::ptx;
use super::sources::Sources;
use crate::program::{Language, Program};
use crate::target::{Target, Vendor};

/// The program of `sources` as `target` needs it, unless that is as it is.
pub(super) fn program(sources: &Sources, target: &Target) -> Option<Program> {
    let mut all = Vec::new();
    for (number, source) in sources.all().iter().enumerate().filter(|(_, source)| source.place.is_users()) {
        let mut edits = Edits::default();
        if target.vendor() != Vendor::Nvidia {
            ptx::translate(&source.text, &mut edits);
        }
        if target.vendor() == Vendor::Amd && sources.0.search.program.language == Language::Hip {
            initialisers::respell(&source.text, &mut edits);
        }
        spoil_lost_characters(&source.text, &mut edits);
        all.push((number, edits));
    }
    (sources.need_rewriting() || all.iter().any(|(_, edits)| !edits.is_empty())).then(|| sources.rewritten(all))
}

/// Makes an error of each literal or name whose bytes were not UTF-8, so that it counts only if it is compiled.
fn spoil_lost_characters(text: &str, edits: &mut Edits) {
    if !text.contains(char::REPLACEMENT_CHARACTER) {
        return;
    }
    let code =
        lines(text).filter(|line| !line[0].is_directive() || line.get(1).is_some_and(|word| word.text == "define"));
    for token in code.flatten().filter(|token| token.text.contains(char::REPLACEMENT_CHARACTER)) {
        edits.replace(token.at..token.end(), "save_this_file_as_UTF_8 @");
    }
}
