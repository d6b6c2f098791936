pub fn run(_: &super::Caller, _: Option<&str>) -> eyre::Result<()> {
    Ok(())
}
