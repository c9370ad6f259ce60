<?php
// Answers cases with real Twig, set up as Total CMS has it: no escaping, lax variables, UTC.
// Each line in is {template, args, partials}; each line out adds "output" or "error".
require 'Twig/autoload.php';
error_reporting(0);
date_default_timezone_set('UTC');

while (($line = fgets(STDIN)) !== false) {
    $answer = json_decode($line);
    $case = json_decode($line, true);
    $loader = new Twig\Loader\ArrayLoader(['prompt' => $case['template']] + $case['partials']);
    $twig = new Twig\Environment($loader, ['autoescape' => false]);
    try {
        $output = $twig->render('prompt', ['args' => $case['args']]);
        if (!mb_check_encoding($output, 'UTF-8')) {
            throw new RuntimeException('the output is not UTF-8');
        }
        $answer->output = $output;
    } catch (Throwable $failure) {
        $answer->error = $failure instanceof Twig\Error\Error ? $failure->getRawMessage() : $failure->getMessage();
    }
    echo json_encode($answer, JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE), "\n";
}
