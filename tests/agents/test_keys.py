from agents.bots.keys import without_keys


def test_a_key_that_begins_like_the_one_in_the_environment_is_hidden_whole(monkeypatch):
    monkeypatch.setenv("CHAT_API_KEY", "sk-made-up01-" + "a1" * 15)
    assert without_keys(f"refused sk-made-up01-{'b2' * 15} twice") == "refused [key] twice"
