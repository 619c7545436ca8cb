"""The names `nash` and `nash:face-up`."""

import functools

from schotten_env.bots.specs import AgentSource, AgentSpec
from schotten_env.rules import Rules


class NashSpec(AgentSpec):
    is_for_one_game = True

    def load(self, rules: Rules, trust_code: bool) -> AgentSource:
        from training.exact.nash import NashAgent
        from training.exact.solving import nash_table

        build = functools.partial(NashAgent, nash_table(rules, face_up=self.text.endswith(":face-up")))
        return AgentSource(self.text, rules, build, brings_rules=True)
