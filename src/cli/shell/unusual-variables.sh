# Dash drops variables with names such as `INPUT_A-B`. They travel in this one, for the command of a `cairn run`.
case " $* " in *" run "*)
  CAIRN_UNUSUAL=$({ LC_ALL=C grep -azv '^[A-Za-z_][A-Za-z0-9_]*=' "/proc/$$/environ" | base64; } 2>/dev/null)
  export CAIRN_UNUSUAL
esac
