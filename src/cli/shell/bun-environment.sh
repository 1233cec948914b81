# Bun obeys variables that load other code or print tokens, so it gets none. `cairn run` gives them back to its command.
cairn_exported=$(export -p)
case $cairn_exported in *BUN_* | *JSC_* | *NODE_COMPILE_CACHE*)
  set -f
  for cairn_word in $cairn_exported; do
    cairn_name=${cairn_word%%=*}
    case $cairn_name in
      *[!A-Za-z0-9_]* | BUN_ENABLE_CRASH_REPORTING) ;;
      BUN_* | JSC_* | NODE_COMPILE_CACHE) eval "[ -z \"\${$cairn_name+set}\" ] || export CAIRN_HELD_$cairn_name=\"\$$cairn_name\"; unset $cairn_name" ;;
    esac
  done
esac
export BUN_ENABLE_CRASH_REPORTING=0 BUN_RUNTIME_TRANSPILER_CACHE_PATH=0
