"""Learning rules of your own, for `ppo.loss`. From this folder:

schotten train smoke --set ppo.loss=my_loss:distil
"""


def distil(batch, teacher="champion", coef=1.0):
    """Kickstarting (Schmitt and others, 2018): copy a teacher at first, and leave more to PPO as the run goes on."""
    taught = batch.log_probs_of(teacher)
    cross_entropy = batch.mean(-(taught.exp() * batch.log_probs).sum(1))
    agreement = batch.mean(taught.argmax(1) == batch.log_probs.argmax(1))
    return batch.ppo_loss + coef * (1 - batch.progress) * cross_entropy, {"agreement": agreement}


def reinforce(batch):
    """The plain policy gradient in place of PPO's clipped one. The values and the entropy bonus stay as they are."""
    return batch.ppo_loss - batch.policy_loss - batch.mean(batch.log_prob * batch.advantages)
