#!/bin/bash
# A scripted stand-in for an agent: it fixes the fault, tests and commits.
set -e
echo "$(bash test.sh | grep -c FAIL) tests failed at first."
sleep 1
cat >slug.sh <<'SCRIPT'
#!/bin/bash
# Turns a title into the last part of a URL.
slug=${1,,}
read -ra words <<<"${slug//[^a-z0-9]/ }"
IFS=-
echo "${words[*]}"
SCRIPT
bash test.sh >/dev/null
git commit -qam 'Build slugs from words alone'
echo 'Slugs are now the words of the title, joined by single dashes.'
