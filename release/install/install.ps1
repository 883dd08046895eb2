<#
.SYNOPSIS
Fetches toolkit for Windows, checks its SHA-256 digest, and only then runs a command with it (default: setup).
.EXAMPLE
.\install.ps1
.EXAMPLE
.\install.ps1 -From C:\release plugin install hooks --yes
#>
[CmdletBinding(PositionalBinding = $false)]
param(
  [string] $From = $env:TOOLKIT_RELEASE_URL,
  [Parameter(ValueFromRemainingArguments = $true)] [string[]] $Command
)

# One block: a download that was cut short runs nothing, and under Invoke-Expression no setting outlives it.
& {
  $ErrorActionPreference = 'Stop'
  # Windows PowerShell downloads many times slower while it draws a progress bar.
  $ProgressPreference = 'SilentlyContinue'
  $version = '@VERSION@'
  $url = '@URL@'
  # Target, size and digest.
  $archives = '@ARCHIVES@'

  $file = "toolkit-$version-win-x64.tar.gz"
  if ($archives -notmatch '(?m)^win-x64 \d+ (\w{64})') {
    throw "Release $version has no build for win-x64. Use a release that has one."
  }
  $expected = $Matches[1]
  if (-not $From -and $PSScriptRoot -and (Test-Path -LiteralPath (Join-Path $PSScriptRoot $file))) { $From = $PSScriptRoot }
  if (-not $From) { $From = $url }
  if (-not $From) { throw 'This release was built without a URL. Say where it is: .\install.ps1 -From DIR|URL' }
  if (-not $Command) { $Command = @('setup') } elseif ($Command[0].StartsWith('-')) { $Command = @('setup') + $Command }

  $isUrl = $From -match '^https?://'
  $work = Join-Path ([IO.Path]::GetTempPath()) "toolkit-install-$([Guid]::NewGuid().ToString('N'))"
  $archive = Join-Path $work 'archive.tar.gz'
  $sourceBefore = $env:TOOLKIT_RELEASE_URL
  [IO.Directory]::CreateDirectory($work) | Out-Null
  try {
    Write-Host "Fetching $file ..."
    if ($isUrl) {
      Invoke-WebRequest -UseBasicParsing -Uri "$($From.TrimEnd('/'))/$file" -OutFile $archive
    } else {
      Copy-Item -LiteralPath (Join-Path $From $file) -Destination $archive
    }
    $actual = (Get-FileHash -Algorithm SHA256 -LiteralPath $archive).Hash.ToLowerInvariant()
    if ($actual -ne $expected) {
      throw "$file has the SHA-256 digest $actual, not $expected. Nothing was run. The release is damaged or was tampered with, or this script belongs to another one."
    }
    # The tar of Git for Windows, which may come first on PATH, reads a drive letter as a host name.
    $tar = if ($env:SystemRoot) { Join-Path $env:SystemRoot 'System32\tar.exe' } else { 'tar' }
    & $tar -xzf $archive -C $work toolkit.exe
    if ($LASTEXITCODE -ne 0) { throw "$file could not be unpacked. Check that the disk has 500 MB free." }

    $env:TOOLKIT_RELEASE_URL = $From
    # The commands that toolkit suggests must not name this copy of it, which is about to be deleted.
    $quoted = $From.TrimEnd('/').Replace("'", "''")
    $env:TOOLKIT_INVOKED_AS =
      if ($isUrl) { "& ([scriptblock]::Create((irm '$quoted/install.ps1'))) -From '$quoted'" } else { "& '$quoted\install.ps1'" }
    & (Join-Path $work 'toolkit.exe') @Command
  } finally {
    $env:TOOLKIT_RELEASE_URL = $sourceBefore
    $env:TOOLKIT_INVOKED_AS = $null
    Remove-Item -LiteralPath $work -Recurse -Force -ErrorAction SilentlyContinue
  }
}

# Under Invoke-Expression, exit would close the user's window.
if ($PSCommandPath) { exit $LASTEXITCODE }
