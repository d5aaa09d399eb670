//! Runs the `git` program, for what cannot be read without unpacking objects.
//!
//! Give it plumbing commands that only read. Those follow no alias, and use no pager, filter, diff
//! driver or signing program unless they are asked to. Leave whatever walks history to a background thread.

use std::{
    env,
    io::{self, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
};

use super::Repository;

impl Repository {
    /// What the command prints when it is given `input`. A status other than 0 is an error.
    pub(super) fn run(&self, arguments: &[&str], input: &str) -> io::Result<String> {
        let mut git = Command::new("git");
        // The daemon may have been started from a git hook, whose variables name another repository.
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
        {
            git.env_remove(name);
        }
        // A partial clone would fetch what it lacks. Older gits know only the second variable.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        git.arg("--git-dir").arg(&self.own);
        git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments);
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut git, CREATE_NO_WINDOW);
        }
        let mut child =
            git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let stdin = child.stdin.take();
        // Git answers while it reads, so one thread doing both would fill a pipe and wait for ever.
        let output = thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        })?;
        if !output.status.success() {
            return Err(io::Error::other(
                String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// [Runs](Self::run) a command that looks at the working tree at `root`.
    pub(super) fn run_in(
        &self,
        root: &Path,
        arguments: &[&str],
        input: &str,
    ) -> io::Result<String> {
        let root = root.to_str().ok_or(io::ErrorKind::InvalidFilename)?;
        self.run(&[&["-C", root, "--work-tree", root], arguments].concat(), input)
    }
}
