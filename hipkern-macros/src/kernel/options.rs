//! The options in `#[hip_kernel(..)]`.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{AngleBracketedGenericArguments, Expr, Ident, LitBool, LitStr, Path, Token, parenthesized, parse_quote};

#[derive(Default)]
pub struct Options {
    pub base: Settings,
    pub variants: Vec<(Vec<LitStr>, Settings)>,
    /// The targets that `base` serves, if not all.
    pub archs: Vec<LitStr>,
    pub instances: Vec<AngleBracketedGenericArguments>,
    /// The word, if it is there.
    pub elementwise: Option<Ident>,
    /// Each constant that is tuned, with its values.
    pub tune: Vec<(Ident, Vec<Expr>)>,
    pub handle: Option<Ident>,
    pub root: Option<Path>,
}

/// The options that a variant can set as well.
#[derive(Clone, Default)]
pub struct Settings {
    pub file: Option<LitStr>,
    pub body: Option<Expr>,
    pub name: Option<LitStr>,
    pub preamble: Option<Expr>,
    pub std: Option<LitStr>,
    pub block: Option<Expr>,
    pub wave: Option<Expr>,
    pub resident: Option<Expr>,
    pub contract: Option<LitBool>,
    pub fast_math: Option<LitBool>,
    pub fast_atomics: Option<LitBool>,
    pub defines: Vec<(Ident, Expr)>,
    pub includes: Vec<LitStr>,
    pub include_dirs: Vec<LitStr>,
    pub flags: Vec<LitStr>,
    pub budget: Vec<(Ident, Expr)>,
}

const SETTINGS: &str = "file, name, preamble, includes, include_dirs, defines, std, contract, fast_math, fast_atomics, \
                        flags, block, wave, resident, budget";

pub fn parse(tokens: TokenStream) -> syn::Result<Options> {
    let parser = |input: ParseStream| {
        let mut options = Options::default();
        each(input, |input| {
            let key = input.call(Ident::parse_any)?;
            match key.to_string().as_str() {
                "variant" => options.variants.push(variant(&key, input)?),
                "archs" => options.archs.extend(list(&key, input, pattern)?),
                "instances" => options.instances.extend(list(&key, input, Parse::parse)?),
                "elementwise" => options.elementwise = Some(key),
                "tune" => options.tune.extend(list(&key, input, choices)?),
                "handle" => set(&key, &mut options.handle, input)?,
                "crate" => set(&key, &mut options.root, input)?,
                "body" => {
                    return Err(syn::Error::new(
                        key.span(),
                        "`body` is for a variant; write `hip!(..)` as the function's body",
                    ));
                }
                _ => {
                    options.base.parse(&key, input, "elementwise, tune, archs, variant, instances, handle and crate")?
                }
            }
            Ok(())
        })?;
        Ok(options)
    };
    parser.parse2(tokens)
}

fn variant(key: &Ident, input: ParseStream) -> syn::Result<(Vec<LitStr>, Settings)> {
    let (mut patterns, mut settings, content) = (Vec::new(), Settings::default(), group(key, input)?);
    each(&content, |input| match input.peek(LitStr) {
        true => pattern(input).map(|pattern| patterns.push(pattern)),
        false => settings.parse(&input.call(Ident::parse_any)?, input, "and body"),
    })?;
    if patterns.is_empty() {
        return Err(syn::Error::new(
            key.span(),
            "start with the targets that it is for, as in `variant(\"gfx11*\", ..)`",
        ));
    }
    Ok((patterns, settings))
}

fn pattern(input: ParseStream) -> syn::Result<LitStr> {
    let literal: LitStr = input.parse()?;
    let text = literal.value();
    let plausible = ["gfx", "sm_", "*"].iter().any(|start| text.starts_with(start))
        || ["amd", "nvidia", "cpu"].contains(&text.as_str());
    if !plausible || !text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_' || c == '*') {
        return Err(syn::Error::new_spanned(
            literal,
            "no target matches this; write `amd`, `nvidia`, `cpu`, or a processor such as `gfx942`, `gfx11*` or `sm_9*`",
        ));
    }
    Ok(literal)
}

fn choices(input: ParseStream) -> syn::Result<(Ident, Vec<Expr>)> {
    let name: Ident = input.parse()?;
    match input.parse::<Token![=]>().and_then(|_| input.parse::<syn::ExprArray>()) {
        Ok(values) if !values.elems.is_empty() => Ok((name, values.elems.into_iter().collect())),
        _ => Err(syn::Error::new(name.span(), format!("list the values to try, as in `{name} = [64, 128]`"))),
    }
}

fn limit(input: ParseStream) -> syn::Result<(Ident, Expr)> {
    let key: Ident = input.parse()?;
    if !["vgprs", "sgprs", "spills", "scratch", "lds", "waves"].iter().any(|known| key == known) {
        let message = format!("`{key}` is no limit; a budget has vgprs, sgprs, spills, scratch, lds and waves");
        return Err(syn::Error::new(key.span(), message));
    }
    input.parse::<Token![=]>().map_err(|_| syn::Error::new(key.span(), format!("write `{key} = ..`")))?;
    Ok((key, input.parse()?))
}

impl Settings {
    /// `others` are the options that the caller knows besides these.
    fn parse(&mut self, key: &Ident, input: ParseStream, others: &str) -> syn::Result<()> {
        let switch = |slot: &mut Option<LitBool>| match input.peek(Token![=]) {
            true => set(key, slot, input),
            false => {
                *slot = Some(LitBool::new(true, key.span()));
                Ok(())
            }
        };
        let define = |input: ParseStream| {
            let name = input.call(Ident::parse_any)?;
            Ok((name, if input.parse::<Option<Token![=]>>()?.is_some() { input.parse()? } else { parse_quote!(1) }))
        };
        match key.to_string().as_str() {
            "file" => set(key, &mut self.file, input)?,
            "body" => set(key, &mut self.body, input)?,
            "name" => set(key, &mut self.name, input)?,
            "preamble" => set(key, &mut self.preamble, input)?,
            "std" => set(key, &mut self.std, input)?,
            "block" => set(key, &mut self.block, input)?,
            "resident" => set(key, &mut self.resident, input)?,
            "wave" => set(key, &mut self.wave, input)?,
            "contract" => switch(&mut self.contract)?,
            "fast_math" => switch(&mut self.fast_math)?,
            "fast_atomics" => switch(&mut self.fast_atomics)?,
            "defines" => self.defines.extend(list(key, input, define)?),
            "includes" => self.includes.extend(list(key, input, Parse::parse)?),
            "include_dirs" => self.include_dirs.extend(list(key, input, Parse::parse)?),
            "budget" => self.budget.extend(list(key, input, limit)?),
            "flags" => self.flags.extend(list(key, input, Parse::parse)?),
            _ => {
                return Err(syn::Error::new(
                    key.span(),
                    format!("unknown option `{key}`; the options are {SETTINGS}, {others}"),
                ));
            }
        }
        Ok(())
    }

    /// These settings with a variant's on top: its values replace, and its lists add.
    pub fn with(&self, variant: &Self) -> Self {
        let (base, variant) = (self.clone(), variant.clone());
        let inline = variant.body.is_some();
        Self {
            file: variant.file.or(base.file.filter(|_| !inline)),
            body: variant.body,
            name: variant.name.or(base.name.filter(|_| !inline)),
            preamble: variant.preamble.or(base.preamble),
            std: variant.std.or(base.std),
            block: variant.block.or(base.block),
            resident: variant.resident.or(base.resident),
            wave: variant.wave.or(base.wave),
            contract: variant.contract.or(base.contract),
            fast_math: variant.fast_math.or(base.fast_math),
            fast_atomics: variant.fast_atomics.or(base.fast_atomics),
            defines: [base.defines, variant.defines].concat(),
            includes: [base.includes, variant.includes].concat(),
            include_dirs: [base.include_dirs, variant.include_dirs].concat(),
            flags: [base.flags, variant.flags].concat(),
            budget: [base.budget, variant.budget].concat(),
        }
    }
}

/// Calls `item` for each item of a list with commas.
fn each(input: ParseStream, mut item: impl FnMut(ParseStream) -> syn::Result<()>) -> syn::Result<()> {
    while !input.is_empty() {
        item(input)?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(())
}

fn set<T: Parse>(key: &Ident, slot: &mut Option<T>, input: ParseStream) -> syn::Result<()> {
    input.parse::<Token![=]>().map_err(|_| syn::Error::new(key.span(), format!("write `{key} = ..`")))?;
    match slot.replace(input.parse()?) {
        Some(_) => Err(syn::Error::new(key.span(), format!("`{key}` is given twice; remove one"))),
        None => Ok(()),
    }
}

fn group<'a>(key: &Ident, input: ParseStream<'a>) -> syn::Result<syn::parse::ParseBuffer<'a>> {
    if !input.peek(syn::token::Paren) {
        return Err(syn::Error::new(key.span(), format!("write `{key}(..)`, with commas between the items")));
    }
    let content;
    parenthesized!(content in input);
    Ok(content)
}

fn list<T>(
    key: &Ident,
    input: ParseStream,
    item: fn(ParseStream) -> syn::Result<T>,
) -> syn::Result<Punctuated<T, Token![,]>> {
    Punctuated::parse_terminated_with(&group(key, input)?, item)
}
