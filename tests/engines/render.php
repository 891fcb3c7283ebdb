<?php
// Reads {"pages": [...], "values": [...]}, and writes each page's renderings.

function evaluated($code, $values) {
    extract($values);
    ob_start();
    eval("?>$code");
    return ob_get_clean();
}

function compiled($language, $page) {
    if ($language == "twig") {
        require_once "Twig/autoload.php";
        $twig = new Twig\Environment(new Twig\Loader\ArrayLoader());
        return $twig->createTemplate($page)->render(...);
    }
    if ($language == "blade") {
        require_once "Illuminate/View/autoload.php";
        $files = new Illuminate\Filesystem\Filesystem();
        $page = (new Illuminate\View\Compilers\BladeCompiler($files, "unused"))->compileString($page);
    }
    return fn($values) => evaluated($page, $values);
}

$job = json_decode(stream_get_contents(STDIN), true);
$render = fn($page) => array_map(compiled($argv[1], $page), $job["values"]);
echo json_encode(array_map($render, $job["pages"]));
