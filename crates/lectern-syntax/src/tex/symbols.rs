pub(super) const RAISED: [&str; 2] =
    ["0123456789+-=()*T⊤′∘°†abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾*ᵀᵀ′°°†ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"];
pub(super) const LOWERED: [&str; 2] = ["0123456789+-=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"];

const NAMED: &str = "\
    alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν xi ξ \
    pi π rho ρ sigma σ tau τ upsilon υ phi φ varphi φ chi χ psi ψ omega ω \
    Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Phi Φ Psi Ψ Omega Ω \
    vartheta ϑ varrho ϱ varsigma ς Upsilon Υ degree ° hbar ℏ emptyset ∅ div ÷ mp ∓ oplus ⊕ bullet • simeq ≃ cong ≅ \
    subseteq ⊆ setminus ∖ neg ¬ land ∧ lor ∨ uparrow ↑ downarrow ↓ leftrightarrow ↔ parallel ∥ angle ∠ \
    lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ \
    sum ∑ prod ∏ int ∫ nabla ∇ partial ∂ infty ∞ ell ℓ top ⊤ intercal ⊤ prime ′ dagger † ast * star * circ ∘ \
    times × cdot · pm ± odot ⊙ otimes ⊗ le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ ll ≪ gg ≫ lt < gt > approx ≈ sim ~ equiv ≡ \
    propto ∝ perp ⊥ in ∈ notin ∉ subset ⊂ cup ∪ cap ∩ forall ∀ exists ∃ therefore ∴ \
    to → rightarrow → leftarrow ← gets ← mapsto ↦ Rightarrow ⇒ implies ⇒ iff ⇔ \
    dots … ldots … dotsc … cdots ⋯ vdots ⋮ langle ⟨ rangle ⟩ lVert ‖ rVert ‖ Vert ‖ lvert | rvert | vert | mid | \
    arg arg min min max max exp exp log log ln ln sin sin cos cos tan tan det det";

pub(super) fn named(name: &str) -> Option<&'static str> {
    let words: Vec<_> = NAMED.split(' ').collect();
    words.chunks(2).find(|pair| pair[0] == name).map(|pair| pair[1])
}
