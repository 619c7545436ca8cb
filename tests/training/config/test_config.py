from pathlib import Path

import numpy as np
import pytest
from folders import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from schotten_env import SchottenError
from training.config.loading import config_text, load_config, parse_settings, settings_of
from training.config.schema import Config

CLEAN = "total_steps: 1000000\nrules:\n  expert: true\nppo:\n  learning_rate: 0.0003\n"


@pytest.fixture
def read(tmp_path):
    def read(content, overrides=None):
        path = tmp_path / "mon réglage.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(path, overrides)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("0.0003", "3e-4"),
        CLEAN.replace("1000000", "1e6"),
        CLEAN.replace("1000000", "1_000_000"),
        CLEAN.replace("true", "yes"),
        CLEAN.replace("true", "On"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  # why\n\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"%YAML 1.1\n---\n{CLEAN}...\n",
        f"---\n{CLEAN}network:\n---\n",
        '{"total_steps": 1e6, "rules": {"expert": true}, "ppo": {"learning_rate": 3e-4}}',
    ],
)
def test_files_as_people_save_them_give_the_same_config(read, content):
    assert read(content) == Config(total_steps=10**6, rules={"expert": True}, ppo={"learning_rate": 0.0003})


def test_a_networks_own_options_are_read_the_same_way(read):
    config = read("network:\n  custom: a:B\n  options: {bias: no, name: 'no', rate: 1e-3, a: &x [1], b: *x}")
    assert config.network.options == {"bias": False, "name": "no", "rate": 0.001, "a": [1], "b": [1]}
    assert read(config_text(config)) == config


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("seed: 1\nppo:\n  gama: 1", r"line 3: unknown key 'ppo.gama'. Did you mean 'ppo.gamma'\?"),
        ("gamma: 1", r"line 1: unknown key 'gamma'. Did you mean 'ppo.gamma'\?"),
        ("ppo.gamma: 1", "line 1: .* the key indented below"),
        ("seed: 1\n\nseed: 2", "line 3: repeated key 'seed', first on line 1"),
        ("ppo:\n  gamma: 1.5", "line 2: 'ppo.gamma' should be less than or equal to 1, not 1.5"),
        ("ppo:\n  gamma: .nan", "line 2: 'ppo.gamma' should be"),
        ("total_steps: 1,000", "line 1: 'total_steps' should be a whole number"),
        ("total_steps: 2.5", "line 1: 'total_steps' should be a whole number"),
        ("total_steps:", "line 1: 'total_steps' should be .*, not empty"),
        ("seed: " + "9" * 5000, "not valid YAML"),
        ("workers: yes", "line 1: 'workers' is not a switch"),
        ("backend: gym", "line 1: 'backend' should be 'batch', 'aec' or 'device'"),
        ("rules: 3", "line 1: 'rules' should be a section"),
        ("backend: aec\nwrappers:\n  - a:B\n  - c.py", r"line 4: 'wrappers\[1\]' should look like module:Name"),
        ("wrappers: [a:B]", "wrappers need 'backend: aec'"),
        ("seed: 1\nopponents:\n  share: 0.5", "line 2: in 'opponents', a pool needs"),
        ("version: 2\nnew_key: 1", "line 1: .* newer format"),
        ("ppo:\n\tgamma: 1", "line 2: .* not tabs"),
        ("seed: 1\nwrappers: [a\n\n\n", "line 2: not valid YAML"),
        ("seed: 1\n---\nseed: 2", "line 3: a second config"),
        ("seed: !!python/name:os.getcwd", "line 1: .* tag"),
        ("seed: 1\ninit_from: \x1b", "line 2: the character U.001B"),
        ("a: &a [*a]", "line 1: over .* 20 levels"),
        ("", "line 1: a config is made of"),
        ("- seed", "line 1: a config is made of"),
        ("a: " + "[" * 5000, "line 1: .* depth"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(18)), "10,000 values"),
        ("#" * 300_000, "larger than the limit"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(read, content, message):
    with pytest.raises(SchottenError, match=f"mon réglage.yaml.*{message}") as refusal:
        read(content)
    assert len(str(refusal.value).partition(".yaml")[2]) < 220


FRAGMENTS = [*"[]{}:,-?&*!|>'\"%#\n\t .0", "\n  ", ": ", "a", "seed", "ppo", "---", "1e9", "0x", "_", "\\U", "%YAML 1."]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_any_text_gives_a_config_or_our_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed.yaml"
    path.write_text(text, encoding="utf-8")
    for attempt in (lambda: load_config(path), lambda: load_config({}, parse_settings([f"seed={text}"]))):
        try:
            config = attempt()
        except SchottenError:
            continue
        assert isinstance(config, Config)


def test_overrides_win_and_leave_the_rest_of_a_section(read):
    given = parse_settings(["ppo.gamma = 9e-1", "rules.expert=no", r"init_from=C:\my runs\a #2", "seed=1", "seed=2"])
    config = read(CLEAN, given | {"opponents": {"share": np.float32(1), "agents": [Path("a")]}})
    assert (config.ppo.gamma, config.ppo.learning_rate, config.rules.expert, config.seed) == (0.9, 0.0003, False, 2)
    assert (config.init_from, config.opponents.agents) == (r"C:\my runs\a #2", ("a",))
    assert parse_settings(["wrappers=[a:B, c:D]", "text=''"]) == {"wrappers": ["a:B", "c:D"], "text": ""}


def test_a_bad_override_is_not_blamed_on_the_file(read):
    with pytest.raises(SchottenError, match=r"^Override: 'total_steps' should be greater"):
        read(CLEAN, {"total_steps": 0})
    with pytest.raises(SchottenError, match="should look like key=value"):
        parse_settings(["seed"])


def test_the_callers_mapping_is_left_alone():
    mapping = {"ppo": {"gamma": 0.5}}
    assert load_config(mapping, {"ppo.gamma": 0.7}).ppo.gamma == 0.7
    assert mapping == {"ppo": {"gamma": 0.5}}


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "configs").glob("*.yaml")))
def test_a_shipped_config_loads_by_name_and_writes_out_as_itself(read, name):
    assert read(config_text(load_config(name))) == load_config(ROOT / "configs" / f"{name}.yaml")


def test_a_missing_config_names_the_nearest(tmp_path):
    with pytest.raises(SchottenError, match="Did you mean 'quick'"):
        load_config("qick")
    with pytest.raises(SchottenError, match="is a folder"):
        load_config(tmp_path)


def test_every_key_has_a_description():
    assert [key for key, field in settings_of() if not field.description] == []


def test_merge_keys_work_as_in_other_yaml(read):
    config = read(
        "defaults: &defaults {every: 7, keep: 1}\n"
        "checkpoints:\n  keep: 2\n  <<: [*defaults, {every: 8}]\n"
        "network:\n  custom: a:B\n  options: {<<: *defaults, on: 2020-01-01}\n"
    )
    assert (config.checkpoints.every, config.checkpoints.keep) == (7, 2)
    assert config.network.options == {"every": 7, "keep": 1, "on": "2020-01-01"}
    assert read(config_text(config)) == config


def test_of_two_merge_keys_the_first_wins(read):
    config = read("a: &a {every: 7}\nb: &b {every: 8, keep: 1}\ncheckpoints:\n  <<: *a\n  <<: *b\n")
    assert (config.checkpoints.every, config.checkpoints.keep) == (7, 1)


@pytest.mark.parametrize("holder", [".ppo", "_ppo", "x-rules", "base_evaluation"])
def test_an_anchor_may_be_held_under_a_name_like_a_sections(read, holder):
    assert read(f"{holder}: &a {{games: 4}}\nppo: *a\n").ppo.games == 4


def test_an_infinite_option_stays_infinite(read):
    config = read("backend: aec\nwrappers: [{a:B: {limit: .inf}}]\nnetwork: {custom: a:C, options: {floor: -.inf}}\n")
    assert read(config_text(config)) == config


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ppo.games: &a 4\nseed: *a\n", "unknown key 'ppo.games'"),
        ("ppo:\n  <<: 3\n", "line 2: .* merging"),
        ("a: &a {games: 1}\nppo:\n  <<: *a\n  clip: 0.1\n  clip: 0.2\n", "line 5: repeated key 'ppo.clip'"),
        ("defaults: &unused {games: 1}\n", "unknown key 'defaults'"),
        ("evalution: &a {every: 1}\ncheckpoints: *a\n", "Did you mean 'evaluation'"),
        ("init_from: |\n      \n  a\n", "line 3: not valid YAML"),
        ("device: cuda:x\n", "'device' should be 'auto'"),
        ("backend: aec\nwrappers: [{a:B: 3}]\n", r"'wrappers\[0\]' should look like"),
    ],
)
def test_near_misses_of_those_are_refused(read, content, message):
    with pytest.raises(SchottenError, match=message):
        read(content)


@pytest.mark.filterwarnings("error")
def test_ordinary_settings_are_taken(read):
    assert read("wrappers:\nopponents:\n  agents:\nnetwork:\n  options:\n") == Config()
    config = read("device: cuda:1\nbackend: aec\nwrappers:\n  - a:B:\n  - c:D:\n      bonus: 0.1\n")
    assert (config.device, config.wrappers, config.users_code()) == (
        "cuda:1",
        ("a:B", {"c:D": {"bonus": 0.1}}),
        ["a:B", "c:D"],
    )
    assert read(config_text(config)) == config


@pytest.mark.parametrize(
    "content",
    [
        "network: {options: {a: 1}}",
        "network: {view: features}",
        "network: {custom: a:B, blocks: 2}",
        "opponents: {past_every: 5}",
    ],
)
def test_a_setting_without_effect_gets_a_warning(read, content):
    with pytest.warns(UserWarning, match=r"line 1: '\w+\.\w+' has no effect"):
        read(content)


@pytest.mark.filterwarnings("error")
def test_switching_off_a_part_of_a_shipped_config_gets_no_warning():
    assert load_config("equilibrium", {"ppo.magnet.coef": 0}).ppo.magnet.coef == 0
    with pytest.raises(UserWarning, match=r"Override: 'ppo\.magnet\.reference' has no effect"):
        load_config("quick", {"ppo.magnet.reference": "champion"})
