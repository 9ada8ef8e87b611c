#!/usr/bin/env php
<?php
// Starts this machine's PHPUnit as Composer's own would start: with the project's classes at hand.
$command = [PHP_BINARY, '-d', 'auto_prepend_file=' . dirname(__DIR__) . '/autoload.php', __DIR__ . '/installed-phpunit'];
passthru(implode(' ', array_map('escapeshellarg', array_merge($command, array_slice($argv, 1)))), $code);
exit($code);
