"""The lists of what `gin-eval publish` may show.

List a field as published only if it can hold nothing but figures, names that the user chose, and
words that gin-eval or a game made of those.
"""

PUBLISHED = {
    "Results": "format_version digest leaderboards sweeps positions overall",
    "RunSummary": """
        name started_at seconds versions shard new_spending_usd unconfirmed_spending_usd
        games_replayed games_live positions_replayed positions_live missing_players
        unplayed_matchups cases_in_study cases_counted replayed_gates
    """,
    "Leaderboard": """
        game title conditions first_recorded last_recorded games seeds repeated_games warnings
        metrics traits landmarks anchor schedule resolution may_adapt leader headline rows
        neighbours judge matchups chi_square chi_square_reason stability elo_history featured
    """,
    "Conditions": "rules history_level prompts",
    "MetricDefinition": "key label group meaning kind headline chance by_opponent series",
    "TraitDefinition": "words metric side threshold",
    "LandmarkValues": "bot opponent games values",
    "Row": """
        name id type fake group rank better_than anchored_rating anchored_interval provisional
        rating rating_interval games wins losses draws win_rate wilson elo points_per_game cost_usd
        cost_per_game_usd calls tokens mean_latency_ms decisions given_up failures grades metrics
        metrics_by_opponent style
    """,
    "Tokens": "input output cached reasoning",
    "Grades": "games loss by_phase worst",
    "MetricValue": "total opportunities value interval",
    "WorstMove": "move phase played better loss id seed",
    "Neighbours": "players status better sentence",
    "Judging": "name settings fake calls cost_usd",
    "Matchup": """
        players fake pairs repeated_pairs games wins losses draws score standard_error p_value
        binomial_p_value interval adjusted_score adjusted_standard_error adjusted_interval
        adjusted_p_value basis holm_p_value better status more_pairs more_cost_usd in_a_gate
        sentence
    """,
    "ChiSquare": "hypothesis statistic degrees_of_freedom p_value small_expected_counts",
    "Stability": "spread seat_advantage order_changing_seeds",
    "Spread": "seeds lowest highest standard_deviation",
    "SeatAdvantage": "seeds score interval",
    "EloHistory": "start k_factor games ratings",
    "FeaturedGame": """
        title reason id seed players fake scores winner move moves_file paired_id paired_moves_file
    """,
    "GateResult": """
        candidate baseline verdict evidence pairs_used positions_used headline game settings fake
        sides skill_labels better score interval log_likelihood_ratios bounds first_recorded
        last_recorded difference difference_interval changed_skills worst_answers
        baseline_commit conditions baseline_conditions
    """,
    "GateSettings": """
        candidate baseline baseline_ref baseline_run evidence margin margin_points margin_given_up
        alpha beta require lookahead max_age_days max_baseline_forfeits max_failed_replies
        max_cost_per_game_usd max_latency_ms
    """,
    "SideFigures": "score cost_usd failed_replies latency_ms skills",
    "SkillChange": "key candidate baseline opportunities holm_p_value",
    "WorseAnswer": "position phase played baseline_played better loss baseline_loss",
    "SweepResult": "game title opponents setting values lines tests",
    "SweepLine": "player fake points",
    "SweepPoint": "value seeds score interval",
    "SweepTest": """
        player values evidence count difference interval p_value holm_p_value better summary
    """,
    "PositionsResult": """
        game title conditions count shared_count seed first_recorded last_recorded chance_loss
        skills leader headline rows references differences
    """,
    "SkillDefinition": "key label meaning basis chance",
    "PositionsRow": """
        name id type fake rank better_than answered loss loss_interval shared_loss skills given_up
        calls failures tokens cost_usd mean_latency_ms worst
    """,
    "SkillValue": "value interval opportunities",
    "WorstAnswer": "position phase played better loss",
    "PlayerPair": """
        players positions difference interval p_value holm_p_value better more_positions in_a_gate
        skills
    """,
    "SkillGap": "key shares opportunities holm_p_value",
    "Overall": "games sets leader headline rows differences left_out",
    "CountedSet": "game title conditions seed",
    "OverallRow": """
        name type fake rank better_than score interval games answered given_up cost_usd
    """,
    "GameRecord": """
        format_version id game conditions seed players scores winner forfeited_by luck transcript
        moves_file played_at finished_at replies seats spotlights versions
    """,
    "SeatRecord": """
        fake calls failures tokens cost_usd latency_ms readers id type settings decisions given_up
        tallies grades judge
    """,
    "SeatGrades": "by_phase worst",
    "GradedMove": "move phase played better loss",
    "Versions": "engine prompt litellm luck grades",
    "Answer": """
        position source phase view legal_actions action choice words best best_words given_up loss
        losses chance_loss forfeit_loss weight skills twin fake calls failures tokens cost_usd
        latency_ms readers format_version game conditions seed index player player_id player_type
        settings reference played_at finished_at
    """,
    "SkillGrade": "passed chance",
    "TwinGrade": "original agrees_with chance",
    "History": "format_version models skipped",
    "ModelHistory": "name id game title conditions anchor points",
    "HistoryPoint": """
        label id run revision settings fake first_recorded last_recorded games positions rating
        loss failed_replies cost_per_decision_usd mean_latency_ms reported_model_changed changes
        flagged
    """,
    "Value": "value interval",
    "Change": "measure difference interval paired p_value holm_p_value verdict",
}
"""By the name of a model, the fields that are copied. A player's `settings` are cut to SETTINGS."""

WITHHELD = {
    "Results": "run gates prompt_names",
    "RunSummary": """
        host command whole_command replay_command continue_command left_out warnings revisions
    """,
    "LeftOut": "case reason",
    "Leaderboard": "prompts_name",
    "Row": "reported_models",
    "GateResult": "lines summary warnings prompt_diff changed",
    "PositionsRow": "reported_models",
    "SeatRecord": "fingerprints reported_models",
    "Answer": "prompt attempts reported_models",
    "HistoryPoint": "changed_settings changed_prompts reported_models",
}
"""These are left out, or `allowed` makes them anew. A test wants every field on one list."""

_LLM_CONFIG = """
    model temperature top_p top_k max_tokens max_completion_tokens seed presence_penalty
    frequency_penalty reasoning_effort verbosity thinking.type thinking.budget_tokens
    response_format.type
"""
_HARNESS_CONFIG = """
    max_retries turn_timeout_ms retry_timeout_ms total_turn_timeout_ms on_failure
"""
SETTINGS = (
    *("id", "type", "revision", "reply_format", "explain", "memory", "timeout_ms"),
    # A template stands here as a digest of its text.
    *("prompts.version", "prompts.system", "prompts.turn", "prompts.feedback"),
    *(f"llm_config.{key}" for key in _LLM_CONFIG.split()),
    *(f"harness_config.{key}" for key in _HARNESS_CONFIG.split()),
)

GATE_LINES = ("Evidence", "Points lost", "Given up", "Skills", "Games won", "Rounds won")
"""The labels of the lines of a verdict that hold only figures."""

OF_A_MOVE = (
    *("index", "seat", "phase", "view", "legal_actions", "action", "words", "forced", "given_up"),
    *("votes", "mistake", "mistake_keys", "grade"),
)
OF_AN_ATTEMPT = ("player", "failure", "latency_ms", "tokens", "cost_usd")
SENT = ("prompt", "system")
REPLIED = ("reply", "message", "memory", "reason", "claims", "judge")
