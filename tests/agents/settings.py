"""For each real agent, the files, variables and arguments that point it at the mock model."""

import json

KEY = "sk-ant-dummy-00000000000000000000"
_NO_PRICES = {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
_QUIET = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}


def _write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():  # else an agent that shares the home has it in use
        path.write_text(value if isinstance(value, str) else json.dumps(value))


def _claude(home, url, theme):
    approved = {"approved": [KEY[-20:]], "rejected": []}
    settings = {"hasCompletedOnboarding": True, "customApiKeyResponses": approved}
    _write(home / ".claude.json", settings | {"theme": theme or "dark"})
    off = ("DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING")
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }
    return variables | dict.fromkeys(off, "1"), ["--permission-mode", "default"]


def _codex(home, url, theme):
    provider = f'name = "mock"\nbase_url = "{url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"'
    _write(
        home / ".codex/config.toml",
        'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
        f"[analytics]\nenabled = false\n[model_providers.mock]\n{provider}\n"
        "request_max_retries = 0\nstream_max_retries = 0\n",
    )
    updater = {"updater": {"autoUpdateEnabled": False}}
    _write(home / ".codex/app-server-daemon/settings.json", updater)
    return {"MOCK_KEY": KEY}, []


def _gemini(home, url, theme):
    security = {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": True}}
    ui = {"ui": {"theme": theme}} if theme else {}
    _write(home / ".gemini/settings.json", _QUIET | ui | {"security": security})
    variables = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url}
    return variables | {"METADATA_SERVER_DETECTION": "none"}, []


def _qwen(home, url, theme, version=""):
    security = {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": True}}
    more = {"memory": {"enableManagedAutoMemory": False}, "tools": {"approvalMode": "default"}}
    if version == "1.0":
        provider = {"protocol": "openai", "baseUrl": f"{url}/v1", "apiKey": KEY, "model": "coder"}
        more |= {"providers": {"openai": provider | {"models": [{"model": "coder"}]}}}
        more |= {"model": {"name": "openai/coder"}}
    _write(home / ".qwen/settings.json", _QUIET | more | {"security": security})
    return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "coder"}, []


def _opencode(home, url, theme, name="opencode"):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"coder": {"name": "Coder 1"}},
    }
    settings = {"model": "acme/coder", "autoupdate": False, "permission": {"bash": "ask"}}
    themed = {"theme": theme} if theme else {}
    _write(
        home / f".config/{name}/{name}.json",
        settings | themed | {"provider": {"acme": provider}},
    )
    off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {f"{name.upper()}_DISABLE_{part}": "1" for part in off}, []


def _qwen_1(home, url, theme):
    return _qwen(home, url, theme, "1.0")


def _kilo(home, url, theme):
    return _opencode(home, url, theme, "kilo")


def _copilot(home, url, theme):
    provider = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
    quiet = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
    return provider | quiet | {"COPILOT_MODEL": "coder"}, []


def _pis_models(url):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": KEY}
    return {"providers": {"acme": provider | {"models": [{"id": "coder"}]}}}


def _pi(home, url, theme):
    _write(home / ".pi/agent/models.json", _pis_models(url))
    _write(home / ".pi/agent/settings.json", {"defaultProvider": "acme", "defaultModel": "coder"})
    return {"PI_OFFLINE": "1"}, []


def _omp(home, url, theme):
    _write(home / ".omp/agent/models.yml", _pis_models(url))
    settings = {"modelRoles": {"default": "acme/coder"}, "startup": {"setupWizard": False}}
    _write(home / ".omp/agent/config.yml", settings)
    return {}, []


def _aider(home, url, theme):
    off = ("CHECK_UPDATE", "ANALYTICS", "GITIGNORE", "SHOW_RELEASE_NOTES")
    variables = {"OPENAI_API_BASE": f"{url}/v1", "OPENAI_API_KEY": KEY} | _NO_PRICES
    return variables | {f"AIDER_{name}": "false" for name in off}, ["--model", "openai/gpt-4o"]


def _cline(home, url, theme):
    given = f"--provider openai-compatible --apikey {KEY} --modelid coder --baseurl {url}/v1"
    _write(home / "first", f"cline auth {given}")
    return {"CLINE_NO_AUTO_UPDATE": "1"}, ["--auto-approve", "false"]


def _kimi(home, url, theme):
    model = {"NAME": "coder", "PROVIDER_TYPE": "openai", "BASE_URL": f"{url}/v1", "API_KEY": KEY}
    quiet = {"KIMI_CODE_NO_AUTO_UPDATE": "1", "KIMI_DISABLE_TELEMETRY": "1"}
    return {f"KIMI_MODEL_{name}": value for name, value in model.items()} | quiet, []


def _grok(home, url, theme):
    _write(
        home / ".grok/config.toml",
        f'[model.coder]\nmodel = "coder"\nbase_url = "{url}/v1"\nenv_key = "MOCK_KEY"\n'
        '[models]\ndefault = "coder"\n[cli]\nauto_update = false\n',
    )
    return {"MOCK_KEY": KEY}, []


def _crush(home, url, theme):
    models = [{"id": "coder", "name": "Coder 1", "context_window": 128000}]
    provider = {"type": "openai-compat", "base_url": f"{url}/v1", "api_key": KEY, "models": models}
    chosen = dict.fromkeys(("large", "small"), {"provider": "acme", "model": "coder"})  # noqa: RUF024
    _write(home / ".config/crush/crush.json", {"providers": {"acme": provider}, "models": chosen})
    return {"CRUSH_DISABLE_PROVIDER_AUTO_UPDATE": "1", "CRUSH_DISABLE_METRICS": "1"}, []


def _vibe(home, url, theme):
    _write(
        home / ".vibe/config.toml",
        'active_model = "coder"\nenable_telemetry = false\nenable_update_checks = false\n'
        f'enable_auto_update = false\n[[providers]]\nname = "acme"\napi_base = "{url}/v1"\n'
        'api_key_env_var = "MOCK_KEY"\n[[models]]\nname = "coder"\nprovider = "acme"\n'
        'alias = "coder"\n',
    )
    return {"MOCK_KEY": KEY}, []


def _hermes(home, url, theme):
    model = {"provider": "custom", "default": "coder", "base_url": f"{url}/v1", "api_key": KEY}
    settings = {"model": model | {"context_length": 128000}, "approvals": {"mode": "manual"}}
    _write(home / ".hermes/config.yaml", settings)
    return {}, []


def _cn(home, url, theme):
    model = {"name": "Coder 1", "model": "coder", "provider": "openai", "apiBase": f"{url}/v1"}
    model |= {"apiKey": KEY, "capabilities": ["tool_use"]}
    settings = {"name": "Local", "version": "1.0.0", "schema": "v1", "models": [model]}
    _write(path := home / ".continue/config.yaml", settings)
    quiet = {"CONTINUE_TELEMETRY_ENABLED": "0", "CONTINUE_CLI_DISABLE_AUTO_UPDATE": "1"}
    return quiet, ["--config", str(path)]


def _openhands(home, url, theme):
    model = {"LLM_MODEL": "openai/gpt-4o", "LLM_BASE_URL": f"{url}/v1", "LLM_API_KEY": KEY}
    return model | _NO_PRICES, ["--override-with-envs"]


SETTINGS = {
    each.__name__[1:]: each
    for each in (
        *(_claude, _codex, _gemini, _qwen, _opencode, _copilot, _pi, _omp, _aider),
        *(_cline, _kilo, _kimi, _grok, _crush, _vibe, _hermes, _cn, _openhands),
    )
}
OF_A_VERSION = {"qwen-1.0": _qwen_1}
