"""`schotten compile`."""


def command() -> None:
    """Compile everything now, so that no later run pauses to."""
    import time

    from schotten_env.code_cache import CodeCache, cache_folder
    from schotten_env.errors import SchottenError, printable
    from schotten_env.notices import notify
    from training.warm_up import PARTS

    if (folder := cache_folder()) is None:
        raise SchottenError("There is no writable folder to keep the machine code in. Set NUMBA_CACHE_DIR to one.")
    CodeCache.announced, started = True, time.monotonic()
    for name, use in PARTS.items():
        notify(f"Compiling the {name}...")
        use()
    print(printable(f"Done in {time.monotonic() - started:.0f} s. The code for this kind of CPU is in {folder}."))
