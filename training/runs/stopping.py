"""What a run says when it stops early. Importing this loads no torch."""

from pathlib import Path


class Interrupted(KeyboardInterrupt):
    """A run was stopped by a signal, and has been saved. Like any Ctrl-C, it ends the calling script too."""

    def __init__(self, run_dir: Path, step: int, signal_number: int) -> None:
        saved = f"Stopped and saved at step {step:,}. {how_to_resume(run_dir)}"
        super().__init__(saved if step else "Stopped in the first update, so there was nothing to save.")
        self.run_dir, self.signal_number = run_dir, signal_number


def how_to_resume(run_dir: Path) -> str:
    return f'Continue with: schotten train --resume "{run_dir}"'
