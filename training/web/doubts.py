"""What is allowed in a position, but is more likely a slip in copying a real table."""

from schotten_env.engine.state import BASE_HAND, TACTIC_HAND
from schotten_env.game import Game
from schotten_env.rendering.scene import is_clan_card, scene_of


def doubts(game: Game, seat: int) -> list[str]:
    """As told to the player in that seat."""
    scene, found = scene_of(game, seat), []
    full = TACTIC_HAND if game.rules.tactics else BASE_HAND
    if game.phase == "play" and (scene.clan_deck or scene.tactic_deck):
        for whose, hand in (("Your", scene.hands[seat]), ("Their", scene.hands[1 - seat])):
            if len(hand) != full:
                found.append(f"{whose} hand has {len(hand)} of its {full} cards.")
    face_up = [
        *scene.discard,
        *(card for stone in scene.stones for pile in (*stone.sides, stone.modes) for card in pile),
    ]
    if (spent := sum(not is_clan_card(card) for card in face_up)) != sum(scene.tactics_played):
        found.append(f"The tactics played should add up to the {spent} on the table and in the discards.")
    return found
