//! `cts completions` and `cts man`, both made from the command line's definition.

use clap::{Arg, Command};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use eyre::Result;

/// The generators would offer hidden commands, flags and values too.
fn public(cli: &Command) -> Command {
    let args = cli.get_arguments().filter(|arg| !arg.is_hide_set()).cloned();
    let commands = cli.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let about = cli.get_about().cloned().unwrap_or_default();
    let long_about = cli.get_long_about().cloned().unwrap_or_default();
    Command::new("cts")
        .version(env!("CARGO_PKG_VERSION"))
        .about(about)
        .long_about(long_about)
        .args(args)
        .subcommands(commands.map(|command| command.mut_args(with_public_values)))
}

fn with_public_values(arg: Arg) -> Arg {
    let (hidden, shown): (Vec<_>, Vec<_>) =
        arg.get_possible_values().into_iter().partition(|value| value.is_hide_set());
    if hidden.is_empty() { arg } else { arg.value_parser(shown) }
}

pub fn completions(cli: &Command, shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public(cli), "cts", &mut script);
    super::print([String::from_utf8(script)?])
}

/// One page, with each command's help in it.
pub fn man(cli: &Command) -> Result<()> {
    let mut cli = public(cli).disable_help_subcommand(true);
    cli.build();
    let (page, mut out) = (Man::new(cli.clone()), std::io::stdout().lock());
    for section in
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_description_section]
    {
        section(&page, &mut out)?;
    }
    let mut commands = Roff::new();
    commands.control("SH", ["COMMANDS"]);
    for command in cli.get_subcommands_mut() {
        commands.control("SS", [command.get_name()]).control("nf", []);
        for line in command.render_help().to_string().lines() {
            commands.text([roman(line)]);
        }
        commands.control("fi", []);
    }
    Ok(commands.to_writer(&mut out)?)
}
