//! `polysign manual`: the man page and shell completions, from the same grammar as `--help`.

use anyhow::Result;
use clap::{Args, Command};
use clap_mangen::Man;

use super::output;

#[derive(Debug, Args)]
pub(super) struct ManualArgs {
    /// Print this shell's completions instead
    #[arg(long, value_name = "SHELL")]
    completions: Option<clap_complete::Shell>,
}

pub(super) fn run(args: &ManualArgs, mut command: Command) -> Result<()> {
    let mut bytes = Vec::new();
    if let Some(shell) = args.completions {
        clap_complete::generate(shell, &mut command, "polysign", &mut bytes);
        return output::print(&String::from_utf8(bytes)?);
    }
    // One page holds every command, so that it needs no others beside it.
    let page = Man::new(command.clone());
    for section in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ] {
        section(&page, &mut bytes)?;
    }
    let mut text = String::from_utf8(bytes)?;
    for own in command.get_subcommands() {
        let (page, mut bytes) = (Man::new(own.clone()), Vec::new());
        page.render_description_section(&mut bytes)?;
        page.render_options_section(&mut bytes)?;
        let title = format!(".SH \"POLYSIGN {}\"", own.get_name().to_uppercase());
        text += &String::from_utf8(bytes)?.replace(".SH DESCRIPTION", &title).replace(".SH OPTIONS\n", "");
    }
    output::print(&text)
}
