"""Prints figures beside their targets, and remembers the misses."""


class Report:
    def __init__(self) -> None:
        self.missed: list[str] = []

    def heading(self, text: str) -> None:
        print(f"\n## {text}", flush=True)

    def figures(self, name: str, values: dict[str, float]) -> None:
        shown = (
            f"{label} {value:,.{0 if value >= 1000 else 1 if value >= 10 else 3}f}" for label, value in values.items()
        )
        print(f"{name:26}", "   ".join(shown), flush=True)

    def at_least(self, name: str, value: float, target: float) -> None:
        self.judge(f"{name}: {value:.2f} (at least {target:g})", value >= target)

    def at_most(self, name: str, value: float, target: float) -> None:
        self.judge(f"{name}: {value:.2f} (at most {target:g})", value <= target)

    def judge(self, text: str, met: bool) -> None:
        print("  met   " if met else "  MISSED", text, flush=True)
        if not met:
            self.missed.append(text)

    def finish(self) -> int:
        """Gives the exit code."""
        print("\nmissed: " + "; ".join(self.missed) if self.missed else "\nevery target is met")
        return 1 if self.missed else 0
