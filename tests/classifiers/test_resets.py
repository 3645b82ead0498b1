"""Every wording of a usage limit that users have reported, drawn as its agent draws it."""

import random
import textwrap
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from classifiers import Screen, classify
from classifiers.resets import reset_time

SHOWN = datetime(2027, 7, 30, 14, 0, tzinfo=ZoneInfo("Europe/London"))  # 13:00 UTC, a Friday
RULE = "─" * 40
LAYOUTS = {
    "claude": (
        "❯ Go on",
        "  ⎿  ",
        "     ",
        f"✻ Brewed for 33m 46s\n  ◻ Add tests\n{RULE}\n❯ \n{RULE}",
    ),
    "codex": ("› Go on", "■ ", "", f"{RULE}\n› Ask Codex to do anything\n{RULE}"),
    "gemini": (
        " > Go on",
        "",
        "  ",
        f"{'▄' * 40}\n >   Type your message or @path/to/file\n{'▀' * 40}",
    ),
}
UPGRADE = "You’ve hit your usage limit. Upgrade to Pro (https://example.com/pro) or try again"
WORDINGS = [
    ("claude", "Claude Max usage limit reached. Your limit will reset at 12am.", "07-30 23:00"),
    (
        "claude",
        "Claude usage limit reached. Your limit will reset at 1pm (Etc/GMT+5).",
        "07-30 18:00",
    ),
    ("claude", "Claude AI usage limit reached|1816956000", "07-30 14:00"),
    ("claude", "5-hour limit reached ∙ resets 6pm", "07-30 17:00"),
    ("claude", "You've hit your limit · resets 8pm (Europe/Berlin)", "07-30 18:00"),
    ("claude", "You’re out of extra usage · resets 11:30pm (Asia/Colombo)", "07-30 18:00"),
    ("claude", "You've run out of usage credits", None),
    ("claude", "You've hit your session limit · resets 1:20am (Asia/Tokyo)", "07-30 16:20"),
    ("claude", "You've hit your weekly limit · resets Aug 3, 7am (Europe/Zurich)", "08-03 05:00"),
    ("claude", "You've hit your session limit - resets 11:20am (Europe/Zurich)", "07-31 09:20"),
    ("claude", "Weekly limit reached · resets Mon 9am", "08-02 08:00"),
    ("claude", "Approaching your 5-hour usage limit — Claude will wrap up the current step.", None),
    (
        "claude",
        "Usage limit reached · continuing automatically at 3:45pm · esc to cancel",
        "07-30 14:45",
    ),
    ("claude", "Your usage limit has reset · press enter to continue", None),
    ("codex", f"{UPGRADE} in 2 days 17 hours 14 minutes.", "08-02 06:14"),
    ("codex", f"{UPGRADE} at 2:51 PM.", "07-30 13:51"),
    ("codex", f"{UPGRADE} at 10:08 AM.", "07-31 09:08"),
    ("codex", f"{UPGRADE} at Dec 31st, 2027 4:00 PM.", "12-31 16:00"),
    ("codex", f"{UPGRADE} at Aug 20, 2027, 7:38 AM", "08-20 06:38"),
    ("codex", f"{UPGRADE} later.", None),
    ("codex", "Your workspace is out of credits. Add credits to continue.", None),
    (
        "gemini",
        "✕ Usage limit reached for gemini-3. Access resets at 10:57 PM GMT-3.",
        "07-31 01:57",
    ),
    ("gemini", "Usage limit reached for gemini-3. Access resets at 9:00 AM PDT.", "07-30 16:00"),
    ("gemini", "✕ Usage limit reached. Access resets at 9:00 PM GMT+5:30.", "07-30 15:30"),
    ("gemini", "⚡ You have reached your daily gemini-2.5-pro quota limit.", None),
    ("gemini", "ℹ ⚡ You have reached your daily quota limit.", None),
    ("gemini", "✕ [API Error: You have exhausted your daily quota on this model.]", None),
    ("gemini", '✕ [API Error: {"code": 429, "status": "RESOURCE_EXHAUSTED"}]', None),
    ("gemini", "✕ [API Error: Your quota will reset after 1h2m3s.]", "07-30 14:02"),
]


def read_wording(agent, wording, catalog, width=200):
    prompt, first, rest, bottom = LAYOUTS[agent]
    body = textwrap.fill(
        wording, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    return classify(Screen(f"{prompt}\n{body}\n{bottom}"), catalog, agent)


@pytest.mark.parametrize("width", [200, 36])
@pytest.mark.parametrize(("agent", "wording", "utc"), WORDINGS)
def test_a_limit_and_its_reset(agent, wording, utc, width, catalog):
    reading = read_wording(agent, wording, catalog, width)
    assert (reading.frame_state, reading.reason) == ("RATE-LIMITED", "usage-limit")
    moment = reset_time(reading.notice, SHOWN)
    assert (moment and moment.strftime("%m-%d %H:%M")) == utc


@pytest.mark.parametrize(
    ("wording", "state"),
    [
        ("API Error (529 {}) · Retrying in 4 seconds… (attempt 4/10)", "WORKING"),
        ("API Error: 529 Overloaded. This is a server-side issue, usually temporary.", "ERRORED"),
    ],
)
def test_a_passing_fault_is_not_a_limit(wording, state, catalog):
    screen = Screen(f"❯ Go on\n  ⎿  {wording}\n{RULE}\n❯ \n{RULE}")
    assert classify(screen, catalog).state == state


@pytest.mark.parametrize(
    ("shown", "text", "expected"),
    [
        ("2027-03-01 23:00", "resets 2am", "2027-03-02 02:00"),
        ("2027-03-02 00:10", "resets 11:50pm", "2027-03-02 23:50"),
        ("2027-03-01 21:45", "resets 9am", "2027-03-02 09:00"),
        ("2027-03-01 16:00:40", "resets 4pm", "2027-03-01 16:00"),
        ("2027-03-01 14:00", "resets Mon 9am", "2027-03-08 09:00"),
        ("2027-12-30 12:00", "resets Jan 2, 7am", "2028-01-02 07:00"),
        ("2028-01-01 12:00", "resets Dec 31 at 7am", "2027-12-31 07:00"),
        ("2027-03-27 23:30", "resets 3am", "2027-03-28 03:00"),  # the clocks go forward
        ("2027-03-01 12:00", "resets 16:30", "2027-03-01 16:30"),
    ],
)
def test_midnight_new_year_and_summer_time(shown, text, expected):
    def local(moment):
        return datetime.fromisoformat(moment).replace(tzinfo=SHOWN.tzinfo)

    assert reset_time(text, local(shown)) == local(expected)


@pytest.mark.parametrize(
    "text", ["resets Feb 31, 7am", "resets 99:00", "resets 1pm (Mars/Base)", "resets 1pm (/etc/x)"]
)
def test_a_time_that_cannot_be_is_unknown(text):
    assert reset_time(text, SHOWN) is None


def test_a_time_with_no_date_is_within_the_day_that_follows():
    chance = random.Random(5)
    for _ in range(500):
        shown = SHOWN + timedelta(minutes=chance.randrange(60 * 24 * 365))
        zone = chance.choice(("", " (Asia/Tokyo)", " (America/New_York)", " GMT+5:30"))
        text = f"resets {chance.randint(1, 12)}:{chance.randrange(60):02}{chance.choice('ap')}m"
        assert 0 <= reset_time(text + zone, shown).timestamp() - shown.timestamp() <= 25 * 3600
