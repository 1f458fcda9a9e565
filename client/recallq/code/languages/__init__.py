"""One extractor for each language. Each takes a repository and gives its `Modules`."""

from recallq.code.languages.go.modules import GoPackages
from recallq.code.languages.javascript.modules import JavaScriptModules
from recallq.code.languages.packages import PackageManifests
from recallq.code.languages.python.modules import PythonModules
from recallq.code.languages.symbols.reader import SymbolFiles
from recallq.code.languages.terraform import TerraformModules
from recallq.code.outline import Language

LANGUAGES: tuple[Language, ...] = (
    PythonModules,
    JavaScriptModules,
    GoPackages,
    SymbolFiles,
    TerraformModules,
    PackageManifests,
)
