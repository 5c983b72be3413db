//! `lectern site`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use lectern_engine::Interrupt;
use lectern_notebook::live::{self, Assets, Entry, Lesson, Libraries};
use lectern_notebook::{Notebook, is_notebook};
use lectern_syntax::Span;
use lectern_syntax::lexer::{self, Kind};

use super::live::{Packing, folder_of, list};
use super::{assets, target};
use crate::failure::{Failure, Result};
use crate::files::{cannot_write, is_same_file, save};
use crate::signals::on_ctrl_c;
use crate::teach::assign::student_version;
use crate::teach::needs::Needs;
use crate::terminal;

const INDEX: &str = "index.html";
const BLANK: &str = "playground.html";
const ASSETS: &str = "engine";
const BLANK_SCRIPT: &str = "\
// %% [markdown]
// # Playground
//
// Try anything here. Shift-Enter runs a cell, and `help()` lists the functions.

// %%
";

#[derive(clap::Args)]
pub struct SiteOptions {
    /// A folder of .rhai scripts and .ipynb notebooks. Each runs in its own folder
    dir: PathBuf,
    /// The folder to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The heading of the index, in the place of the folder's name
    #[arg(long)]
    title: Option<String>,
    /// Let the lessons that read this file publish it, though it is outside DIR
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    /// Publish a lesson that fails, with its error
    #[arg(long)]
    allow_errors: bool,
}

/// Nothing is written until every lesson has run.
pub fn site(options: &SiteOptions) -> Result<()> {
    let found = |path: &PathBuf| {
        path.canonicalize().map_err(|cause| Failure::usage(format!("cannot read {}: {cause}", path.display())))
    };
    let (root, output) = (found(&options.dir)?, std::path::absolute(&options.output)?);
    let named = options.include.iter().map(found).collect::<Result<Vec<_>>>()?;
    let (sources, assets) = (lessons(&root)?, assets::load()?);
    let packing =
        Packing { folder: &root, named: &named, allow_errors: options.allow_errors, interrupt: on_ctrl_c(true)? };

    let (mut files, mut entries) = (Vec::new(), Vec::new());
    for ((_, page), (path, notebook)) in sources {
        terminal::print(&format!("{}\n", page.display()));
        terminal::flush();
        let lesson = for_students(notebook, &path, &packing)?;
        list(&lesson, "  it");
        files.push((page.clone(), shared_page(&lesson, &path, &page, &assets)));
        entries.push(Entry { title: lesson.title(), page });
    }
    let blank = Lesson::run(Notebook::from_script(BLANK_SCRIPT), Path::new("playground.rhai"), Interrupt::default());
    files.push((BLANK.into(), shared_page(&blank, &root.join(BLANK), Path::new(BLANK), &assets)));
    let title = options.title.clone().unwrap_or_else(|| root.file_name().unwrap_or_default().to_string_lossy().into());
    files.push((INDEX.into(), live::index(&title, &entries, &Entry { title: blank.title(), page: BLANK.into() })));
    files.extend(assets.all.into_iter().map(|asset| (format!("{ASSETS}/{}.js", asset.name).into(), asset.script)));

    let mut pages = entries.iter().map(|entry| &*entry.page).chain([Path::new(BLANK)]).map(|page| output.join(page));
    if let Some(page) = pages.find(|page| target::is_worked_on(page)) {
        return Err(Failure::new(format!("{} has changes of its own, which this would discard", page.display()))
            .hint("move it, or write the site to another folder"));
    }
    for (name, text) in files {
        let path = output.join(name);
        fs::create_dir_all(folder_of(&path)).map_err(|cause| cannot_write(&path, cause))?;
        save(&path, text.as_bytes())?;
    }
    terminal::print(&format!("Open {}, or copy its folder to any web server.\n", options.output.join(INDEX).display()));
    Ok(())
}

fn for_students(notebook: Notebook, path: &Path, packing: &Packing<'_>) -> Result<Lesson> {
    env::set_current_dir(folder_of(path))?;
    let path = Path::new(path.file_name().unwrap_or_default());
    if !notebook.is_teachers_copy() {
        return Ok(packing.lesson(notebook, &Needs::default(), path)?.0);
    }
    let student = student_version(&notebook, path, &packing.interrupt)?;
    Ok(packing.lesson(student, &Needs::of(&notebook, path, &packing.interrupt), path)?.0)
}

fn shared_page(lesson: &Lesson, home: &Path, page: &Path, assets: &Assets) -> String {
    let up = "../".repeat(page.components().count() - 1);
    lesson.to_html(home, assets, Libraries::Shared { index: &(up.clone() + INDEX), folder: &(up + ASSETS) })
}

/// Each lesson's file and cells, by its folder and page in the site. A script that another imports is no lesson.
type Lessons = BTreeMap<(PathBuf, PathBuf), (PathBuf, Notebook)>;

fn lessons(root: &Path) -> Result<Lessons> {
    let read = |path: PathBuf| Ok((Notebook::read(&path)?, path));
    let sources = sources(root)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let modules: Vec<_> = sources.iter().flat_map(|(notebook, path)| imports(notebook, path)).collect();
    let mut lessons = Lessons::new();
    for (notebook, path) in sources.into_iter().filter(|source| !modules.iter().any(|one| is_same_file(one, &source.1)))
    {
        let page = path.strip_prefix(root).unwrap_or(&path).with_extension("html");
        if [INDEX, BLANK].map(Path::new).contains(&&*page) {
            return Err(Failure::usage(format!(
                "{} would take the place of the site's own {}",
                path.display(),
                page.display()
            ))
            .hint("give it another name"));
        }
        let (key, digest) = ((folder_of(&page).to_owned(), page), content(&notebook));
        // A script sorts after its notebook, and takes its place.
        if let Some((other, _)) =
            lessons.insert(key, (path.clone(), notebook)).filter(|other| content(&other.1) != digest)
        {
            return Err(Failure::usage(format!(
                "{} and {} differ, and would be one page",
                other.display(),
                path.display()
            ))
            .hint("rename one, or export one over the other"));
        }
    }
    if lessons.is_empty() {
        return Err(Failure::usage(format!("{} holds no .rhai script or .ipynb notebook", root.display())));
    }
    Ok(lessons)
}

/// The same for a students' script and its notebook, which keep their hints and solutions out of sight in different ways.
fn content(notebook: &Notebook) -> String {
    let mut notebook = notebook.clone();
    notebook.fold_help();
    notebook.move_solutions_to_end();
    notebook.digest()
}

/// Hidden files and linked folders are left out.
fn sources(folder: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |cause| Failure::usage(format!("cannot read the folder {}: {cause}", folder.display()));
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry?;
        match entry.path() {
            _ if entry.file_name().to_string_lossy().starts_with('.') => {}
            path if entry.file_type()?.is_dir() => found.extend(sources(&path)?),
            path if is_notebook(&path) || path.extension().is_some_and(|extension| extension == "rhai") => {
                found.push(path)
            }
            _ => {}
        }
    }
    found.sort();
    Ok(found)
}

fn imports(notebook: &Notebook, path: &Path) -> Vec<PathBuf> {
    let script = notebook.to_script();
    let import = |pair: &[lexer::Token<'_>]| match &pair[1].kind {
        Kind::Text(name) if pair[0].is("import") => {
            Some(folder_of(path).join(format!("{}.rhai", name.strip_suffix(".rhai").unwrap_or(name))))
        }
        _ => None,
    };
    lexer::tokens(&script, Span::of(&script)).windows(2).filter_map(import).collect()
}
