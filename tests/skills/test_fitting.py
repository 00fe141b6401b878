from apps.skills.fitting import MOST_CARD_TOKENS, Form, fit, tokens_in


def test_a_card_keeps_every_file_that_the_estimate_has_room_for():
    files = {f"f{n}": f"// file: f{n}\n{'word ' * 20}\0 é \n\n# Note {n}  \n" for n in range(260)}

    def write(forms):
        return "".join(text for name, text in files.items() if name not in forms)

    card = fit(write, [], [(name, Form.ABSENT) for name in files])
    assert card.fits and card.forms and tokens_in(card.text) <= MOST_CARD_TOKENS
    assert all(tokens_in(write(card.forms.keys() - {name})) > MOST_CARD_TOKENS for name in card.forms)
