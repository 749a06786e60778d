//! AMD's generic targets, each of which gives one code object for a family of processors.

use super::Target;

/// Each family's name without `-generic`, and its members. gfx908 and gfx90a are in none.
const FAMILIES: [(&str, &[&str]); 9] = [
    ("gfx9", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4", &["gfx942", "gfx950"]),
    ("gfx10-1", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    ("gfx10-3", &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]),
    ("gfx11", &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1154"]),
    ("gfx11-7", &["gfx1170", "gfx1171", "gfx1172"]),
    ("gfx12", &["gfx1200", "gfx1201"]),
    ("gfx12-5", &["gfx1250", "gfx1251"]),
    ("gfx13", &["gfx1310"]),
];

/// The members of the family `name`, such as `gfx11`. There are none if hipkern does not know it.
pub(super) fn members_of(name: &str) -> &'static [&'static str] {
    FAMILIES.iter().find(|(other, _)| *other == name).map_or(&[], |(_, members)| members)
}

impl Target {
    /// Whether it stands for a family, as `gfx11-generic` does.
    pub(crate) fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    /// The processors of its family, if it is generic.
    pub(crate) fn member_names(&self) -> &'static [&'static str] {
        self.processor.strip_suffix("-generic").map_or(&[], members_of)
    }

    /// Those processors, each with its features.
    pub(crate) fn members(&self) -> impl Iterator<Item = Self> {
        self.member_names().iter().map(|name| Self { processor: (*name).to_owned(), ..self.clone() })
    }

    /// The generic targets that hipkern knows the members of.
    pub(crate) fn generic_names() -> Vec<String> {
        FAMILIES.iter().map(|(name, _)| format!("{name}-generic")).collect()
    }
}
