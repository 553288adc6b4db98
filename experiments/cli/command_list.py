"""`gluerl list`."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from gluerl.errors import ParameterError, suggestion
from gluerl.experiments.cli import calls, dialects, options
from gluerl.experiments.cli.catalogue import ROLES, kebab, parts, plugins
from gluerl.experiments.cli.failures import reported
from gluerl.experiments.cli.plugins import find
from gluerl.experiments.cli.studies import studies
from gluerl.experiments.cli.tables import print_table


def list_command(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Show this one in full.")] = None,
    traceback: options.Traceback = False,
) -> None:
    """List the agents, environments and studies, or describe one."""
    with reported(traceback):
        if name is not None:
            _describe(name)
            return
        for role in ROLES:
            print_table(f"{role.title()}s", [(name, _overview(load)) for name, load in plugins(role).items()])
            print()
        print_studies()
        print(f"\nExisting code is named with its dialect: {', '.join(dialects.FORMS)}.")
        print(f"Parameters may call: {', '.join(parts())}.\n`gluerl list NAME` shows any of these in full.")


def print_studies() -> None:
    print_table("Studies", [(name, _lines(each.documentation, each.parameters)) for name, each in studies().items()])


def _overview(load: Callable[[], Any]) -> str:
    try:
        maker = load()
        return _lines(maker.__doc__ or "", [each.name for each in calls.parameters(maker)])
    except Exception as error:  # One broken package must not hide the others.
        return f"Cannot be loaded: {type(error).__name__}: {error}"


def _lines(documentation: str, parameters: list[str]) -> str:
    return "\n".join(documentation.strip().splitlines()[:1] + [f"({', '.join(parameters)})"] * bool(parameters))


def _describe(name: str) -> None:
    plugin_names = [each for role in ROLES for each in plugins(role)]
    classes, known_studies = {kebab(each): cls for each, cls in parts().items()}, studies()
    is_plugin = name in plugin_names or ":" in name or name.endswith(".py")
    maker, study = find(name) if is_plugin else classes.get(kebab(name)), known_studies.get(name)
    if maker is None and study is None:
        known = dict.fromkeys([*plugin_names, *known_studies, *parts()])
        raise ParameterError(f"Nothing is called {name!r}. {suggestion(name, known)}")
    if maker is not None:
        defaults = [(p.name, "required" if p.default is p.empty else repr(p.default)) for p in calls.parameters(maker)]
        _print_page(getattr(maker, "__name__", name), _documentation(maker), defaults)
    if maker is not None and study is not None:
        print()
    if study is not None:
        _print_page(f"The study {name}", study.documentation, [each.partition("=")[::2] for each in study.parameters])


def _documentation(maker: Any) -> str:
    """Its docstring, and that of the class whose constructor it inherits, which explains the parameters."""
    constructors = [cls for cls in getattr(maker, "__mro__", ())[:-1] if "__init__" in vars(cls)]
    sources = dict.fromkeys([maker, *constructors[:1]])
    return "\n\n".join(inspect.cleandoc(each.__doc__) for each in sources if each.__doc__)


def _print_page(title: str, documentation: str, defaults: list[tuple[str, str]]) -> None:
    print(f"{title}\n\n{documentation}".rstrip())
    if defaults:
        print()
        print_table("Parameters and their defaults", defaults)
